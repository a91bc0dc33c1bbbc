import { Injectable } from '@nestjs/common';
import { pageOf, Projections, reservationOf, type Reservation } from '#ledger';
import { Database } from '#platform';
import { foldText, hasWords, type AgentsQuery, type Page } from '#schemas';
import { rosterView } from './roster.view.js';

/** A search for part of a name reads the names themselves, since erasable text is kept in no index. */
const MAX_SEARCHED_AT_ONCE = 2000;

/** Erasure removes it, so an erased name finds nobody. */
export const nameReservationOf = (name: string): Reservation =>
  reservationOf(`agent name ${foldText(name)}`);

const AGENTS = `
  SELECT idx AS index, id,
    CASE WHEN $8 THEN (SELECT content FROM records WHERE idx = roster.idx) END AS content
  FROM roster WHERE idx < $1
    AND ($3::uuid[] IS NULL OR id = ANY($3))
    AND ($4::uuid IS NULL OR idx = (SELECT first_index FROM reservations WHERE key = $4))
    AND ($5::text IS NULL OR wallet = lower($5))
    AND ($6::boolean IS NULL OR vouched = $6)
    AND ($7::text IS NULL OR identity = $7)
  ORDER BY idx DESC LIMIT $2`;

const nameIn = (content: string) => (JSON.parse(content) as { value: { name: string } }).value.name;

@Injectable()
export class Roster {
  constructor(
    private readonly database: Database,
    private readonly projections: Projections,
  ) {
    projections.add(rosterView);
  }

  /** Agents' ids, newest first. */
  async page(filter: AgentsQuery): Promise<Page<string>> {
    const { cursor = Number.MAX_SAFE_INTEGER, ids, name, wallet, vouched, identity, q } = filter;
    await this.projections.catchUp(rosterView);
    const limit = q ? MAX_SEARCHED_AT_ONCE : filter.limit;
    const named = name && nameReservationOf(name).key;
    const rows = await this.database.query<{ index: number; id: string; content: string | null }>(
      AGENTS,
      [cursor, limit + 1, ids, named, wallet, vouched, identity, Boolean(q)],
    );
    const read = await pageOf(rows, { limit }, (shown) => shown);
    const matches = hasWords(q ?? '');
    const found = q
      ? read.data.filter(({ content }) => content && matches(nameIn(content)))
      : read.data;
    const page = await pageOf(found, filter, (shown) => shown.map(({ id }) => id));
    return { ...page, nextCursor: page.nextCursor ?? read.nextCursor };
  }
}
