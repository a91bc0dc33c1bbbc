import { entryFrom, type Entry } from '#ledger';
import type { Query } from './books.js';

/** Few enough that the embedded database, which blocks while it works, is soon free again. */
const SCANNED_PER_STEP = 10_000;
const ENTRIES_PER_STEP = 1000;

export interface Scan {
  start: number;
  until: number;
  types: string[] | null;
  /** Leaves out most of what cannot concern this agent. */
  agentId?: string | null;
}

/** One step through a range of the log: the entries found, and the index to go on from. */
export async function scan(
  query: Query,
  { start, until, types, agentId }: Scan,
): Promise<{ entries: Entry[]; end: number }> {
  const end = Math.min(until, start + SCANNED_PER_STEP);
  const rows = await query<{ leaf: string }>(
    `SELECT leaf FROM records WHERE idx >= $1 AND idx < $2 AND ($3::text[] IS NULL OR type = ANY($3))
       AND ($4::text IS NULL OR strpos(leaf, $4) > 0 OR strpos(leaf, '"purchaseId"') > 0)
     ORDER BY idx LIMIT ${ENTRIES_PER_STEP}`,
    ...[start, end, types, agentId],
  );
  const entries = rows.map(({ leaf }) => entryFrom(leaf));
  return { entries, end: (entries[ENTRIES_PER_STEP - 1]?.index ?? end - 1) + 1 };
}
