import { insertRows, type Projection } from '#ledger';
import type { EventOf, TrackingEvent } from '#schemas';
import { evolve, trackedIdOf, type Tracked } from '../domain/tracked-claim.js';

export const trackedView: Projection<TrackingEvent | EventOf<'check.finished'>> = {
  name: 'tracked_claims',
  version: 1,
  tables: ['tracked_claims', 'tracked_readings'],
  types: [
    'claim.tracked',
    'claim.queued',
    'claim.postponed',
    'claim.rechecked',
    'claim.changed',
    'claim.untracked',
    'check.finished',
  ],
  async apply(manager, entries) {
    const stored = await manager.query<{ state: Tracked }[]>(
      'SELECT state FROM tracked_claims WHERE id = ANY($1)',
      [entries.flatMap((entry) => trackedIdOf(entry) ?? [])],
    );
    const claims = new Map(stored.map(({ state }) => [state.id, state]));
    for (const entry of entries) {
      const claim = evolve(claims.get(trackedIdOf(entry) ?? ''), entry);
      if (claim) claims.set(claim.id, claim);
    }
    const rows = [...claims.values()].map((state) => {
      const { index: idx, id, agentId, status, dueAt } = state;
      return { idx, id, agent_id: agentId, status, due_at: dueAt, state };
    });
    await insertRows(manager, 'tracked_claims', rows, 'idx');
    const readings = entries.flatMap((entry) =>
      entry.type === 'claim.rechecked'
        ? { tracked_id: entry.facts.trackedId, idx: entry.index }
        : [],
    );
    await insertRows(manager, 'tracked_readings', readings);
  },
};
