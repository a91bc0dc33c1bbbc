import { randomUUID } from 'node:crypto';
import { openTestDatabase } from '../../../test/support/database.js';
import { Eraser } from './eraser.js';

let opened: Awaited<ReturnType<typeof openTestDatabase>>;
beforeAll(async () => (opened = await openTestDatabase()));
afterAll(() => opened.close());

// The records are written directly, since the order that matters here is a race between requests.
const log = [];
const store = { at: async ([index]) => [log[index]], head: async () => ({ size: log.length }) };

async function record(type: string, stream: string, facts: object, id: string = randomUUID()) {
  const entry = { index: log.length, id, type, stream, actor: 'system', facts };
  log.push(entry);
  await opened.database.query(
    `INSERT INTO records VALUES ($1::int, 0, $2, $1::int, $3, $4, '', $5, '"text"')`,
    [entry.index, id, stream, type, JSON.stringify(entry)],
  );
  return entry.index;
}

describe('an erasure that a check has raced', () => {
  it.each(['agent', 'record'])(
    "of one %s ends after the check, and takes the check's copies alone",
    async (of) => {
      const { database } = opened;
      const eraser = new Eraser(database, store, { execute() {} }, { add() {} });
      const [agentId, trackedId] = [randomUUID(), randomUUID()];
      const [before, after] = [randomUUID(), randomUUID()];
      const step = (type: string, checkId: string) =>
        record(type, `check/${checkId}`, { agentId, trackedId, checkId });
      const queue = async (checkId: string) => {
        await record('claim.queued', `tracked/${trackedId}`, { agentId, trackedId, checkId });
        await step('check.requested', checkId);
      };
      const first = await record('claim.tracked', `tracked/${trackedId}`, { agentId }, trackedId);
      await queue(before);
      const index = await record('content.erased', 'erasures', {
        of,
        subjectId: of === 'agent' ? agentId : trackedId,
      });
      await database.query('INSERT INTO erasures VALUES ($1)', [index]);
      await step('check.recorded', before);
      await step('check.finished', before);
      await queue(after);
      const unrelated = await record('check.requested', `check/${randomUUID()}`, { agentId });

      await eraser.run(String(index));
      expect(await eraser.owed(10)).toEqual([{ subject: String(index) }]);
      await step('check.recorded', after);
      await step('check.finished', after);
      await eraser.run(String(index));
      expect(await eraser.owed(10)).toEqual([]);
      const kept = await database.query(
        `SELECT idx::int FROM records WHERE idx >= $1 AND content IS NOT NULL AND type NOT IN ('content.erased', 'claim.queued')`,
        [first],
      );
      expect(kept).toEqual([{ idx: unrelated }]);
    },
  );
});
