import { STRETCH_RECORDS } from './domain/stretch.js';
import { ROLE_BITS, type Criteria } from './domain/terms.js';

/**
 * The SQL that finds indexes below `before` in the full stretches. It walks back through those
 * that hold the first term and stops at the limit, so a full page costs the same anywhere in the log.
 */
export function sealedSearch(
  { terms, type, fromMs, toMs }: Criteria,
  before: number,
  limit: number,
): [text: string, values: unknown[]] {
  const values: unknown[] = [before, limit, fromMs, toMs];
  const bind = (value: unknown) => `$${values.push(value)}`;
  const ofType = type ? `AND ${bind(type)} IN (type, split_part(type, '.', 1))` : '';
  const wanted = terms.map(({ term, roles }) => ({
    is: `term = ${bind(term)} AND roles & ${roles} > 0 ${ofType}`,
    roles,
  }));
  const places = wanted.map(
    ({ is, roles }) => `
      SELECT marked >> ${ROLE_BITS} FROM record_terms, unnest(places) marked
      WHERE ${is} AND first = walk.first AND marked & ${roles} > 0`,
  );
  // Most stretches are ruled out by their rows alone, with no list of places read.
  const hasTheRest = wanted
    .slice(1)
    .map(({ is }) => `EXISTS (SELECT FROM record_terms WHERE ${is} AND first = walk.first) AND`);
  const text = `
    SELECT walk.first + place AS index FROM (
      SELECT DISTINCT first FROM ${wanted[0] ? `record_terms WHERE ${wanted[0].is} AND` : 'stretches WHERE'}
        first < $1::bigint
        AND first >= (SELECT min(first) FROM stretches WHERE latest >= $3)
        AND first <= (SELECT max(first) FROM stretches WHERE earliest < $4)
      ORDER BY first DESC
    ) walk, LATERAL (
      SELECT place FROM (
        ${places.join(' INTERSECT ') || `SELECT generate_series(0, ${STRETCH_RECORDS - 1})`}
        EXCEPT
        SELECT n::integer - 1 FROM stretches, unnest(times) WITH ORDINALITY timed (at, n)
        WHERE first = walk.first AND (earliest < $3 OR latest >= $4) AND (at < $3 OR at >= $4)
      ) met (place)
      WHERE ${hasTheRest.join(' ')} walk.first + place < $1
      ORDER BY place DESC LIMIT $2
    ) found LIMIT $2`;
  return [text, values];
}
