import { Controller } from '@nestjs/common';
import { z } from 'zod';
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
    name: 'liveness',
    route: 'GET /health/live',
    summary: 'Whether this process is running. It asks nothing of the database',
    access: 'public',
    unlimited: true,
    answer: readAnswer(z.object({ live: z.boolean() })),
  })
  liveness(): { data: { live: boolean } } {
    return { data: { live: true } };
  }

  @Endpoint({
    name: 'health',
    route: 'GET /health',
    summary: 'Whether this server is ready and can reach its database',
    access: 'public',
    unlimited: true,
    answer: readAnswer(health).extend({ status: health.shape.status }),
  })
  async health(): Promise<Pick<Health, 'status'> & { data: Health }> {
    await this.store.head();
    const detail = this.keeper.trouble?.message;
    const status = detail ? 'read-only' : 'ok';
    // TrustShell's clients look for it at the top.
    return { status, data: { status, detail } };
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
