import type { EntityManager } from 'typeorm';
import { INTERVAL_MS } from './domain/counts.js';
import { STRETCH_RECORDS } from './domain/stretch.js';
import { RATING, RATING_TERM, ROLE, ROLE_BITS } from './domain/terms.js';

/** A leaf is canonical and holds no free text, so a value is found by counting quotation marks. */
const part = (position: number) => `split_part(leaf COLLATE "C", '"', ${position})`;

export const [RATED, RATER] = [part(18), part(22)];

/** A place has its roles in the low bits, then its offset, and may have a tag above that. */
export const offsetOf = (place: string) => `(${place} >> ${ROLE_BITS}) & ${STRETCH_RECORDS - 1}`;
export const TAG_MASK = 2 ** 31 - (STRETCH_RECORDS << ROLE_BITS);

/** A party's place carries a hash of the other party, so one list says where a pair may have met. */
export const tagOf = (agent: string) => `(hashtext(${agent}) & ${TAG_MASK})`;

const SEAL = `
  WITH leaves AS MATERIALIZED (
    SELECT (idx - $1::bigint)::integer << ${ROLE_BITS} AS place, type = '${RATING}' AS is_rating,
      round(date_part('epoch', ${part(8)}::timestamptz) * 1000)::bigint AS at,
      ${part(4)} AS actor, ${RATED} AS rated, ${RATER} AS rater,
      CASE ${part(24)} WHEN 'purchaseId' THEN ${part(26)} END AS purchase
    FROM records WHERE idx >= $1 AND idx < $1 + ${STRETCH_RECORDS} ORDER BY idx
  ), ratings AS NOT MATERIALIZED (
    SELECT * FROM leaves WHERE is_rating
  ), timed AS (
    INSERT INTO stretches SELECT $1, min(at), max(at), array_agg(at ORDER BY place) FROM leaves
  ), indexed AS (
    INSERT INTO record_terms
    SELECT term, $1, '${RATING}', array_agg(marked), bit_or(marked) % ${2 ** ROLE_BITS} FROM (
      SELECT actor, place | ${ROLE.any | ROLE.actor} FROM ratings
      UNION ALL SELECT rated, ${tagOf('rater')} | place | ${ROLE.any | ROLE.rated} FROM ratings
      UNION ALL SELECT rater, ${tagOf('rated')} | place | ${ROLE.any | ROLE.rater} FROM ratings
      UNION ALL SELECT purchase, place | ${ROLE.any} FROM ratings WHERE purchase IS NOT NULL
      UNION ALL SELECT '${RATING_TERM.term}', place | ${ROLE.any} FROM ratings
    ) terms (term, marked) GROUP BY term
  )
  SELECT at - at % ${INTERVAL_MS.minute} AS minute, count(*) FROM ratings GROUP BY minute`;

/**
 * Ratings are most of a log, so a full stretch's never leave the database: this gives them the terms
 * that `termsOf` would, at under half the cost. It stores every record's time too.
 */
export async function sealRatings(manager: EntityManager, first: number) {
  const rows = await manager.query<{ minute: string; count: string }[]>(SEAL, [first]);
  return rows.map(({ minute, count }) => ({ atMs: Number(minute), count: BigInt(count) }));
}
