import type { EntityManager } from 'typeorm';
import { entryFrom, insertRows, type Entry, type Projection } from '#ledger';
import { CORRECTION } from './domain/counts.js';
import { Stretch, STRETCH_RECORDS } from './domain/stretch.js';
import { RATING } from './domain/terms.js';
import { sealRatings } from './seal-ratings.js';

/** Few enough to parse without holding up the requests that are waiting. */
const READ_AT_ONCE = 1024;

interface Log {
  /** The first of those wanted in a range, and no more than `limit`. */
  leaves(start: number, end: number, limit: number): Promise<string[]>;
  stream(name: string): Promise<Entry[]>;
}

export async function extend(stretch: Stretch, end: number, log: Log): Promise<void> {
  for (let count = READ_AT_ONCE; count === READ_AT_ONCE && stretch.end < end;) {
    const leaves = await log.leaves(stretch.end, end, READ_AT_ONCE);
    count = leaves.length;
    for (const leaf of leaves) {
      const entry = entryFrom(leaf);
      if (entry.type === CORRECTION) stretch.minutes.correct(entry, await log.stream(entry.stream));
      stretch.add(entry);
    }
  }
}

async function seal(manager: EntityManager, first: number): Promise<void> {
  const leavesWhere = async (condition: string, values: unknown[], limit?: number) => {
    const sql = `SELECT leaf FROM records WHERE ${condition} ORDER BY idx LIMIT ${limit ?? 'ALL'}`;
    return (await manager.query<{ leaf: string }[]>(sql, values)).map(({ leaf }) => leaf);
  };
  const stretch = new Stretch(first);
  await extend(stretch, first + STRETCH_RECORDS, {
    leaves: (start, end, limit) =>
      leavesWhere('idx >= $1 AND idx < $2 AND type <> $3', [start, end, RATING], limit),
    stream: async (name) =>
      (await leavesWhere('stream = $1', [name])).map((leaf) => entryFrom(leaf)),
  });
  for (const { atMs, count } of await sealRatings(manager, first)) {
    stretch.minutes.add(atMs, 'records', count);
    stretch.minutes.add(atMs, 'ratings', count);
  }
  await insertRows(manager, 'record_terms', stretch.termRows());
  await manager.query(
    `INSERT INTO activity_counts SELECT * FROM json_populate_recordset(NULL::activity_counts, $1)
     ON CONFLICT (width, start, measure) DO UPDATE SET sum = activity_counts.sum + excluded.sum`,
    [JSON.stringify(stretch.countRows())],
  );
}

/** Where to find records, and how many there were. A stretch is written once, when it is full. */
export const activityView: Projection = {
  name: 'activity',
  version: 3,
  tables: ['stretches', 'record_terms', 'activity_counts'],
  types: [],
  async cover(manager, start, end) {
    const first = start - (start % STRETCH_RECORDS);
    if (end < first + STRETCH_RECORDS) return end;
    await seal(manager, first);
    return first + STRETCH_RECORDS;
  },
};
