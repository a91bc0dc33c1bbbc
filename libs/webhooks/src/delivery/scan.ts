import { entryFrom, type Entry } from '#ledger';
import type { Query } from './books.js';

/** Few enough that the embedded database, which blocks while it works, is soon free again. */
const SCANNED_PER_STEP = 10_000;
export const ENTRIES_PER_STEP = 1000;

export interface Scan {
  start: number;
  until: number;
  types: readonly string[] | null;
  /** Leaves out most of what cannot concern this agent. */
  agentId?: string | null;
  limit?: number;
}

/** One step through a range of the log: the entries found, and the index to go on from. */
export async function scan(
  query: Query,
  { start, until, types, agentId, limit = ENTRIES_PER_STEP }: Scan,
): Promise<{ entries: Entry[]; end: number }> {
  const end = Math.min(until, start + SCANNED_PER_STEP);
  const rows = await query<{ leaf: string }>(
    `SELECT leaf FROM records WHERE idx >= $1 AND idx < $2 AND ($3::text[] IS NULL OR type = ANY($3))
       AND ($4::text IS NULL OR strpos(leaf, $4) > 0 OR strpos(leaf, '"purchaseId"') > 0)
     ORDER BY idx LIMIT $5`,
    ...[start, end, types, agentId, limit],
  );
  const entries = rows.map(({ leaf }) => entryFrom(leaf));
  return { entries, end: (entries[limit - 1]?.index ?? end - 1) + 1 };
}
