import { STRETCH_RECORDS } from './domain/stretch.js';
import { RATING, ROLE, type Criteria } from './domain/terms.js';
import { offsetOf, RATED, RATER, TAG_MASK, tagOf } from './seal-ratings.js';

type Bind = (value: unknown) => string;

/** The parts of a search that depend on what it looks for. */
interface Walk {
  preamble?: string;
  /** The stretches to visit, up to the last of their conditions. */
  stretches: string;
  /** What rules a stretch out with no list of places read. */
  stretchTests?: string[];
  places: string;
  recordTest?: string;
}

function walkOfTerms({ terms, type }: Criteria, bind: Bind): Walk {
  const ofType = type ? `AND ${bind(type)} IN (type, split_part(type, '.', 1))` : '';
  const wanted = terms.map(({ term, roles }) => ({
    rows: `term = ${bind(term)} AND roles & ${roles} > 0 ${ofType}`,
    roles,
  }));
  const [rarest, ...rest] = wanted;
  const places = wanted.map(
    ({ rows, roles }) => `
      SELECT ${offsetOf('marked')} FROM record_terms, unnest(places) marked
      WHERE ${rows} AND first = walk.first AND marked & ${roles} > 0`,
  );
  return {
    stretches: `SELECT DISTINCT first FROM ${rarest ? `record_terms WHERE ${rarest.rows} AND` : 'stretches WHERE'}`,
    stretchTests: rest.map(
      ({ rows }) => `EXISTS (SELECT FROM record_terms WHERE ${rows} AND first = walk.first)`,
    ),
    places: places.join(' INTERSECT ') || `SELECT generate_series(0, ${STRETCH_RECORDS - 1})`,
  };
}

/**
 * Two agents can be in every stretch and seldom meet, so only the quieter one's list is read, for
 * the other's tag. Agents can share a tag, so the record has the last word.
 */
function walkOfPair(pair: NonNullable<Criteria['pair']>, bind: Bind): Walk {
  const [rated, rater] = [bind(pair.rated), bind(pair.rater)];
  const side = (agent: string, role: number, other: string) =>
    `(${agent}::text, ${tagOf(`${other}::text`)} | ${role}, ${TAG_MASK | role})`;
  return {
    preamble: `WITH quieter AS (
      SELECT * FROM (VALUES ${side(rated, ROLE.rated, rater)}, ${side(rater, ROLE.rater, rated)})
        sides (agent, mark, mask)
      ORDER BY (
        SELECT pg_column_size(places) FROM record_terms
        WHERE term = agent AND first < $1::bigint AND type = '${RATING}' ORDER BY first DESC LIMIT 1
      ) NULLS FIRST LIMIT 1
    )`,
    stretches: `SELECT first, places FROM record_terms
      WHERE term = (SELECT agent FROM quieter) AND type = '${RATING}' AND`,
    places: `SELECT ${offsetOf('marked')} FROM (SELECT unnest(walk.places)) list (marked)
      WHERE marked & (SELECT mask FROM quieter) = (SELECT mark FROM quieter)`,
    recordTest: `(SELECT ${RATED} = ${rated} AND ${RATER} = ${rater} FROM records
      WHERE idx = walk.first + place)`,
  };
}

/**
 * The SQL that finds indexes below `before` in the full stretches. It walks back through those
 * that hold one of the terms and stops at the limit, so a full page costs the same anywhere in the log.
 */
export function sealedSearch(
  criteria: Criteria,
  before: number,
  limit: number,
): [text: string, values: unknown[]] {
  const values: unknown[] = [before, limit, criteria.fromMs, criteria.toMs];
  const bind: Bind = (value) => `$${values.push(value)}`;
  const walk = criteria.pair ? walkOfPair(criteria.pair, bind) : walkOfTerms(criteria, bind);
  const { preamble = '', stretches, stretchTests = [], places, recordTest } = walk;
  const text = `${preamble}
    SELECT walk.first + place AS index FROM (
      ${stretches} first < $1::bigint
        AND first >= (SELECT min(first) FROM stretches WHERE latest >= $3)
        AND first <= (SELECT max(first) FROM stretches WHERE earliest < $4)
      ORDER BY first DESC
    ) walk, LATERAL (
      SELECT place FROM (
        ${places}
        EXCEPT
        SELECT n::integer - 1 FROM stretches, unnest(times) WITH ORDINALITY timed (at, n)
        WHERE first = walk.first AND (earliest < $3 OR latest >= $4) AND (at < $3 OR at >= $4)
      ) met (place)
      WHERE ${[...stretchTests, 'walk.first + place < $1'].join(' AND ')}
      ORDER BY place DESC LIMIT ${recordTest ? STRETCH_RECORDS : '$2'}
    ) found WHERE ${recordTest ?? 'true'} LIMIT $2`;
  return [text, values];
}
