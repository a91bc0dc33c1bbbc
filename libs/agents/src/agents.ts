import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Address } from 'viem';
import { LogStore, Streams, type Aggregate } from '#ledger';
import { notFound } from '#platform';
import { streamOf, type AgentEvent } from '#schemas';
import { evolve, type Agent, type AgentRefusal } from './domain/agent.js';
import { checkedWallet } from './wallet.js';

export const agentAggregate: Aggregate<Agent, AgentEvent, AgentRefusal> = {
  kind: 'agent',
  initial: null,
  evolve,
  refusals: {
    not_vouched: [
      403,
      'Only an agent that the operator has vouched for may ask for its own identity.',
    ],
    has_identity: [409, 'The agent already has an identity, or has asked for one.'],
    cap_raised: [403, 'Only the operator may raise or remove a cap.'],
    wallet_fixed: [403, 'The agent has proven a wallet, which only the operator may replace.'],
    no_vouch_to_withdraw: [409, 'The agent is not vouched for.'],
  },
};

export type AgentDetails = NonNullable<Agent> & {
  name: string | null;
  /** The proven one, or else the one that it claimed when it registered. */
  wallet: Address | undefined;
};

@Injectable()
export class Agents {
  /** An agent is never removed, so one that was found once needs no second look. */
  private readonly known = new LRUCache<string, true>({ max: 200_000 });

  constructor(
    private readonly streams: Streams,
    private readonly store: LogStore,
  ) {}

  /** With `version`, as it stood after so many records. */
  async get(id: string, version?: number): Promise<AgentDetails> {
    const { records } = await this.streams.load(agentAggregate, id, {
      contentOf: ['agent.registered'],
    });
    const state = records.slice(0, version).reduce(evolve, null);
    if (!state) throw notFound('agent', id);
    const details = records.find((record) => record.type === 'agent.registered')?.content?.value;
    return {
      ...state,
      name: details?.name ?? null,
      wallet: state.provenWallet ?? (details?.wallet && checkedWallet(details.wallet, 'wallet')),
    };
  }

  /** Throws a 404 for the first id that is no agent's. `fieldOf` is given its place in the list. */
  async mustExist(ids: string[], fieldOf: (position: number) => string): Promise<void> {
    const unsure = ids.filter((id) => !this.known.has(id));
    if (unsure.length === 0) return;
    const records = await this.store.streams<AgentEvent>([...new Set(unsure)].map(streamOf.agent));
    const found = new Set(records.map(({ facts }) => facts.agentId));
    for (const id of found) this.known.set(id, true);
    const missing = unsure.find((id) => !found.has(id));
    if (missing) throw notFound('agent', missing, fieldOf(ids.indexOf(missing)));
  }
}
