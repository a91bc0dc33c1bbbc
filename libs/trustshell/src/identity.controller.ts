import { Controller, Inject, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Agents, RequestIdentity } from '#agents';
import { Chain, CHAIN_ID, ChainUnavailableError } from '#chain';
import { receiptOf, Streams, writeOf, Writes } from '#ledger';
import { Endpoint, Problem, Site, STOPPING, type ApiRequest } from '#platform';
import { GetAgentProfile } from '#reputation';
import { streamOf } from '#schemas';
import { AgentLookup } from './agent-lookup.js';
import {
  identityPassport,
  minted,
  mintQuery,
  mintRequest,
  ownership,
  type IdentityPassport,
  type Minted,
  type Ownership,
} from './shapes.js';

const MINT_WAIT_MS = 25_000;
const POLL_MS = 500;

@Controller()
export class IdentityController {
  constructor(
    private readonly lookup: AgentLookup,
    private readonly agents: Agents,
    private readonly queries: QueryBus,
    private readonly writes: Writes,
    private readonly streams: Streams,
    private readonly chain: Chain,
    private readonly site: Site,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  @Endpoint({
    name: 'trustshellPassport',
    route: 'GET /api/v1/passport/:id',
    summary: "TrustShell: an agent's identity, by its id or name",
    access: 'public',
    answer: identityPassport,
  })
  async passport(@Req() { params }: ApiRequest): Promise<IdentityPassport> {
    const { id, name, repid, identity } = await this.queries.execute(
      new GetAgentProfile(await this.lookup.idOf(params.id), { fresh: false }),
    );
    const token = identity.status === 'MINTED' ? identity : undefined;
    return {
      agent: { agent_id: id, agent_name: name },
      repid: { score: repid.score, tier: repid.tier },
      identity_erc8004: {
        registered_onchain: token ? 'MINTED' : 'NOT_MINTED',
        token_id: token?.tokenId ?? null,
        contract_address: token?.registry ?? null,
        network: token?.network ?? null,
      },
    };
  }

  @Endpoint({
    name: 'trustshellOwnership',
    route: 'GET /api/v1/agents/:id/onchain',
    summary: "TrustShell: who owns an agent's identity, on the chain and on record",
    access: 'public',
    answer: ownership,
  })
  async ownership(@Req() { params }: ApiRequest): Promise<Ownership> {
    const { identity } = await this.agents.get(await this.lookup.idOf(params.id));
    if (identity.status !== 'MINTED') {
      return { check: 'NO_TOKEN', onChainOwner: null, dbTokenId: null, dbConservator: null };
    }
    const onRecord = { dbTokenId: identity.tokenId, dbConservator: identity.owner };
    try {
      const onChainOwner = await this.chain.registries.ownerOf(BigInt(identity.tokenId));
      return { check: onChainOwner ? 'OWNER_FOUND' : 'REVERTED', onChainOwner, ...onRecord };
    } catch (error) {
      if (!(error instanceof ChainUnavailableError)) throw error;
      return { check: 'NOT_CHECKED', onChainOwner: null, ...onRecord };
    }
  }

  @Endpoint({
    name: 'trustshellMint',
    route: 'POST /api/v1/agents/:id/mint',
    summary: "TrustShell: mint an agent's ERC-8004 identity, and wait for it",
    access: ['admin', 'agent'],
    query: mintQuery,
    body: mintRequest,
    answer: minted,
  })
  async mint(@Req() request: ApiRequest): Promise<Minted> {
    const agentId = await this.lookup.idOf(request.params.id);
    const write = writeOf(request);
    const hadOne = (await this.agents.get(agentId)).identity.status === 'MINTED';
    const appended = await this.writes.run(new RequestIdentity(write, { agentId }));
    if (hadOne && !write.idempotency) {
      throw new Problem(409, 'has_identity', 'The agent already has an identity.');
    }
    const { tokenId, txHash, network, registry, owner } = await this.tokenOf(agentId);
    return {
      agentId,
      tokenId,
      txHash,
      chainId: CHAIN_ID,
      network,
      contractAddress: registry,
      ownerAddress: owner,
      agentURI: this.site.urlOf(`/v1/agents/${agentId}/registration`),
      receipt: receiptOf(appended),
    };
  }

  private async tokenOf(agentId: string) {
    const giveUpAt = performance.now() + MINT_WAIT_MS;
    while (!this.stopping.aborted && performance.now() < giveUpAt) {
      const changed = this.streams.nextChange(streamOf.agent(agentId), POLL_MS);
      const { identity } = await this.agents.get(agentId);
      if (identity.status === 'MINTED') return identity;
      await changed;
    }
    const detail = 'The request is recorded, and a worker will mint it. The passport will show it.';
    throw new Problem(504, 'mint_pending', detail);
  }
}
