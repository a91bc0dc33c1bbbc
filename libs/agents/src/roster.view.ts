import { insertRows, type Entry, type Projection } from '#ledger';
import type { EventOf } from '#schemas';

const types = [
  'agent.registered',
  'agent.vouched',
  'agent.unvouched',
  'wallet.proven',
  'identity.requested',
  'identity.minted',
  'identity.linked',
] as const;
type Relevant = EventOf<(typeof types)[number]>;

function changeBy({ type, facts, index }: Entry<Relevant>): object {
  switch (type) {
    case 'agent.registered':
      return {
        idx: index,
        id: facts.agentId,
        vouched: false,
        identity: 'NOT_MINTED',
        wallet: null,
      };
    case 'agent.vouched':
    case 'agent.unvouched':
      return { vouched: type === 'agent.vouched' };
    case 'wallet.proven':
      return { wallet: facts.wallet.toLowerCase() };
    case 'identity.requested':
      return { identity: 'PENDING' };
    case 'identity.minted':
    case 'identity.linked':
      return { identity: 'MINTED' };
  }
}

/** Each agent, with what the list of agents is filtered by. */
export const rosterView: Projection<Relevant> = {
  name: 'roster',
  version: 1,
  tables: ['roster'],
  types,
  async apply(manager, entries) {
    const stored = await manager.query<{ id: string }[]>(
      'SELECT * FROM roster WHERE id = ANY($1)',
      [entries.map(({ facts }) => facts.agentId)],
    );
    const rows = new Map<string, object>(stored.map((row) => [row.id, row]));
    for (const entry of entries) {
      const { agentId } = entry.facts;
      rows.set(agentId, { ...rows.get(agentId), ...changeBy(entry) });
    }
    await insertRows(manager, 'roster', [...rows.values()], 'id');
  },
};
