import type { EntityManager } from 'typeorm';
import { entryFrom, insertRows, type Projection } from '#ledger';
import { Stretch, STRETCH_RECORDS } from './domain/stretch.js';
import { RATING } from './domain/terms.js';
import { sealRatings } from './seal-ratings.js';

/** Few enough to parse without holding up the requests that are waiting. */
const READ_AT_ONCE = 1024;

export async function extend(
  stretch: Stretch,
  end: number,
  leavesOf: (start: number, end: number) => Promise<string[]>,
): Promise<void> {
  for (let start = stretch.end; start < end; start += READ_AT_ONCE) {
    for (const leaf of await leavesOf(start, Math.min(end, start + READ_AT_ONCE)))
      stretch.add(entryFrom(leaf));
  }
}

async function seal(manager: EntityManager, first: number): Promise<void> {
  const stretch = new Stretch(first);
  await extend(stretch, first + STRETCH_RECORDS, async (start, end) => {
    const rows = await manager.query<{ leaf: string }[]>(
      'SELECT leaf FROM records WHERE idx >= $1 AND idx < $2 AND type <> $3 ORDER BY idx',
      [start, end, RATING],
    );
    return rows.map(({ leaf }) => leaf);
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
  version: 1,
  tables: ['stretches', 'record_terms', 'activity_counts'],
  types: [],
  async cover(manager, start, end) {
    const first = start - (start % STRETCH_RECORDS);
    if (end < first + STRETCH_RECORDS) return end;
    await seal(manager, first);
    return first + STRETCH_RECORDS;
  },
};
