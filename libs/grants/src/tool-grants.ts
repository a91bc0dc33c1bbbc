import { Injectable } from '@nestjs/common';
import { Agents } from '#agents';
import { formatGrantCopy } from '#harness/guard';
import { LogKeeper, LogStore, Streams, type Aggregate } from '#ledger';
import type { SignedToolGrant, ToolGrant, ToolGrantEvent } from '#schemas';
import { evolve, noGrant, type Grant } from './domain/grant.js';

const grantAggregate: Aggregate<Grant, ToolGrantEvent, never> = {
  kind: 'tools',
  initial: noGrant,
  evolve,
  refusals: {},
};

@Injectable()
export class ToolGrants {
  constructor(
    private readonly agents: Agents,
    private readonly streams: Streams,
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
  ) {}

  async of(agentId: string): Promise<ToolGrant> {
    await this.agents.mustExist([agentId], () => 'id');
    const contentOf = ['tools.granted'];
    return { agentId, ...(await this.streams.load(grantAggregate, agentId, { contentOf })).state };
  }

  /** A copy is a signed note and no record, so that a guard's refreshing does not grow the log. */
  async signedCopy(agentId: string): Promise<SignedToolGrant> {
    // Dated before the read, so that no copy outlives a revocation by more than its own life.
    const now = new Date();
    const { verifierKey, handovers } = await this.store.head();
    // A log that is behind what it once signed may have lost a revocation.
    if (this.keeper.trouble || this.keeper.verifierKey !== verifierKey) {
      const trouble = await this.keeper.inspect();
      if (trouble) throw trouble;
    }
    return { note: this.keeper.signNote(formatGrantCopy(await this.of(agentId), now)), handovers };
  }
}
