import { Controller } from '@nestjs/common';
import { Chain, IDENTITY_REGISTRY, REPUTATION_REGISTRY, USDC_ADDRESS } from '#chain';
import { LogKeeper, LogStore } from '#ledger';
import { Endpoint } from '#platform';
import { parseCheckpoint } from '#proof';
import { health, logInfo, readAnswer, type Health, type LogInfo } from '#schemas';

@Controller()
export class StatusController {
  constructor(
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
    private readonly chain: Chain,
  ) {}

  @Endpoint({
    name: 'health',
    route: 'GET /health',
    summary: 'Whether this server is ready and can reach its database',
    access: 'public',
    unlimited: true,
    answer: readAnswer(health),
  })
  async health(): Promise<{ data: Health }> {
    await this.store.head();
    const detail = this.keeper.trouble?.message;
    return { data: { status: detail ? 'read-only' : 'ok', detail } };
  }

  @Endpoint({
    name: 'log',
    route: 'GET /v1/log',
    summary: "The log's name, key and size, and its chain",
    access: 'public',
    answer: readAnswer(logInfo),
  })
  async log(): Promise<{ data: LogInfo }> {
    const { size, checkpoint, verifierKey, handovers } = await this.store.head();
    const { origin } = parseCheckpoint(checkpoint);
    const { network, chainId, rpcUrl, escrow, operator, relayer } = this.chain.info;
    const contracts = {
      usdc: USDC_ADDRESS,
      identityRegistry: IDENTITY_REGISTRY,
      reputationRegistry: REPUTATION_REGISTRY,
      escrow,
    };
    return {
      data: {
        origin,
        verifierKey,
        handovers,
        size,
        chain: { network, chainId, rpcUrl, ...contracts, operator, relayer },
      },
    };
  }
}
