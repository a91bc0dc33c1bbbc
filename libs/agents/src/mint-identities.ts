import { Injectable } from '@nestjs/common';
import { Chain, IDENTITY_REGISTRY } from '#chain';
import { Outbox, Streams, SYSTEM, type Duty } from '#ledger';
import { Database, Site } from '#platform';
import { agentAggregate } from './agents.js';
import { decideHandedOver, decideMinted } from './domain/agent.js';
import { identitiesView } from './identities.view.js';

/** Mints each ERC-8004 identity that is asked for, and hands it to its agent's proven wallet. */
@Injectable()
export class MintIdentities implements Duty {
  readonly kind = 'identity';
  readonly view = identitiesView;

  constructor(
    private readonly streams: Streams,
    private readonly database: Database,
    private readonly chain: Chain,
    private readonly site: Site,
    outbox: Outbox,
  ) {
    outbox.add(this);
    chain.reorgs.correctWith('mint', (agentId) => this.mint(agentId));
  }

  async owed(limit: number): Promise<{ subject: string; step?: string }[]> {
    return this.chain.setbacks.withFailed(this.kind, await this.due(limit));
  }

  /** A token's id can change until its mint is final, and a hand-over signed for it could not. */
  private async due(limit: number): Promise<{ subject: string; step: string }[]> {
    return this.database.query(
      `SELECT agent_id AS subject, step FROM identities
       WHERE step = 'mint' OR (step = 'hand-over' AND has_wallet AND agent_id <> ALL($2::uuid[]))
       ORDER BY agent_id LIMIT $1`,
      [limit, await this.chain.reorgs.provisional('mint')],
    );
  }

  run(agentId: string): Promise<void> {
    return this.chain.setbacks.attempt(this.kind, agentId, async () => {
      const provisional = await this.chain.reorgs.provisional('mint');
      const { state: agent } = await this.streams.load(agentAggregate, agentId);
      if (agent?.identity.status === 'PENDING') return this.mint(agentId);
      if (provisional.includes(agentId)) return;
      if (agent?.identity.status !== 'MINTED' || !agent.tokenInCustody || !agent.provenWallet)
        return;
      const { tokenId } = agent.identity;
      const handed = await this.chain.registries.handOver({
        tokenId: BigInt(tokenId),
        to: agent.provenWallet,
      });
      await this.streams.decide(SYSTEM, agentAggregate, agentId, (latest) =>
        decideHandedOver(latest, { agentId, ...handed }),
      );
    });
  }

  private async mint(agentId: string): Promise<void> {
    const agentUri = this.site.urlOf(`/v1/agents/${agentId}/registration`);
    const { tokenId, owner, txHash } = await this.chain.registries.mint({ key: agentId, agentUri });
    const { network } = this.chain.info;
    const facts = {
      agentId,
      network,
      registry: IDENTITY_REGISTRY,
      tokenId: String(tokenId),
      owner,
      txHash,
    };
    await this.streams.decide(SYSTEM, agentAggregate, agentId, (agent) =>
      decideMinted(agent, facts),
    );
  }
}
