import type { Entry } from '#ledger';
import type { RatingEvent, RecordsQuery } from '#schemas';

/** The parts that a term can play in a record, as bits, so that one agent needs one row. */
export const ROLE = { any: 1, actor: 2, rated: 4, rater: 8 } as const;
export const ROLE_BITS = 4;

/** A word that records are found by: an id, an address, a hash, a stream or a type's first word. */
export interface Term {
  term: string;
  roles: number;
}

export interface Criteria {
  /** A record must have each term, in its one role. */
  terms: Term[];
  /** Set where the terms are just these two. */
  pair?: { rated: string; rater: string };
  /** A type, or its first word. */
  type?: string;
  fromMs: number;
  toMs: number;
}

export const RATING = 'reputation.rated';
const RATINGS_STREAM = 'ratings/';
const REFERENCE = /^(?:[0-9a-f]{8}-[0-9a-f-]{27}|0x[0-9a-f]{40}|0x[0-9a-f]{64})$/i;

const termOf = (term: string, roles: number = ROLE.any): Term => ({ term, roles });
const before = (text: string, mark: string) => text.split(mark, 1)[0] ?? text;

// Marked, since a stream or an actor may be spelt like a type.
const typeTerm = (type: string) => termOf(`${before(type, '.')}.`);
export const RATING_TERM = typeTerm(RATING);

// There is a stream of ratings for each agent, so it shares that agent's row.
const streamTerm = (stream: string) =>
  stream.startsWith(RATINGS_STREAM)
    ? termOf(stream.slice(RATINGS_STREAM.length), ROLE.rated)
    : termOf(`/${stream}`);

function referencesIn(value: unknown): string[] {
  if (typeof value === 'string') return REFERENCE.test(value) ? [value.toLowerCase()] : [];
  return value && typeof value === 'object' ? Object.values(value).flatMap(referencesIn) : [];
}

/** A term may come up more than once, in different roles. */
export function termsOf({ type, stream, actor, facts }: Entry): Term[] {
  const author = termOf(actor, ROLE.any | ROLE.actor);
  if (type !== RATING) {
    const references = referencesIn([stream.split('/'), facts]).map((each) => termOf(each));
    return [typeTerm(type), author, streamTerm(stream), ...references];
  }
  const { agentId, fromAgentId, purchaseId } = facts as RatingEvent['facts'];
  const terms = [
    RATING_TERM,
    author,
    termOf(agentId, ROLE.any | ROLE.rated),
    termOf(fromAgentId, ROLE.any | ROLE.rater),
  ];
  return purchaseId ? [...terms, termOf(purchaseId)] : terms;
}

export type Filter = Omit<RecordsQuery, 'limit' | 'cursor'> & { rated?: string; rater?: string };

/** The terms that are likely to be rarest come first. */
export function criteriaOf(filter: Filter): Criteria {
  const { mentions, stream, rated, rater, agentId, actor, type, from, to } = filter;
  const terms = [
    mentions && termOf(mentions.toLowerCase()),
    stream && streamTerm(stream),
    rated && termOf(rated, ROLE.rated),
    rater && termOf(rater, ROLE.rater),
    agentId && termOf(agentId),
    actor && termOf(actor, ROLE.actor),
  ].flatMap((term) => term || []);
  return {
    terms: terms.length === 0 && type ? [typeTerm(type)] : terms,
    pair: rated && rater && terms.length === 2 ? { rated, rater } : undefined,
    type,
    fromMs: from ? Date.parse(from) : Number.MIN_SAFE_INTEGER,
    toMs: to ? Date.parse(to) : Number.MAX_SAFE_INTEGER,
  };
}

export const isOfType = (type: string, wanted: string | undefined) =>
  wanted === undefined || type === wanted || type.startsWith(`${wanted}.`);
