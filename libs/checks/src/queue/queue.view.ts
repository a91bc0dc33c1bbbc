import { insertRows, type Projection } from '#ledger';
import type { QueuedCheckEvent } from '#schemas';

export const queueView: Projection<QueuedCheckEvent> = {
  name: 'queued_checks',
  version: 1,
  tables: ['queued_checks'],
  types: ['check.requested', 'check.finished'],
  async apply(manager, entries) {
    const rowsOf = (wanted: string) =>
      entries
        .filter(({ type }) => type === wanted)
        .map(({ index, facts }) => ({ idx: index, id: facts.checkId }));
    await insertRows(manager, 'queued_checks', rowsOf('check.requested'));
    const finished = rowsOf('check.finished').map(({ id }) => id);
    await manager.query('DELETE FROM queued_checks WHERE id = ANY($1)', [finished]);
  },
};
