import type { CheckResult, Claim, Verdict } from '#schemas';
import type { Findings, Method } from './method.js';

const MAX_LISTED_CLAIMS = 200;
const MAX_CLAIM_TEXT_LENGTH = 1000;

const gravestFirst: Verdict[] = ['CONTRADICTED', 'NOT_CHECKED', 'SUPPORTED'];

/** The item that decides the whole: the first with the gravest verdict. */
export function gravest<Item extends { verdict: Verdict }>(items: Item[]): Item | undefined {
  for (const verdict of gravestFirst) {
    const item = items.find((candidate) => candidate.verdict === verdict);
    if (item) return item;
  }
  return undefined;
}

export type Outcome = Omit<Claim, 'text' | 'span'>;

/** Turns a method's table of reason codes into a way to state an outcome by its code. */
export const outcomesFrom =
  <Reason extends string>(table: Record<Reason, [Verdict, detail: string]>) =>
  (reason: Reason, evidence?: Claim['evidence']): Outcome => {
    const [verdict, detail] = table[reason];
    return { verdict, reason, detail, ...(evidence && { evidence }) };
  };

export const verdictOf = (items: { verdict: Verdict }[]): Verdict =>
  gravest(items)?.verdict ?? 'NOT_CHECKED';

export function resultOf(
  { evidenceClass, doesNotProve }: Pick<Method<never, never>, 'evidenceClass' | 'doesNotProve'>,
  { claims, ...findings }: Findings,
): CheckResult {
  return {
    verdict: verdictOf(claims),
    evidenceClass,
    claims: shortlist(claims).map((claim) => ({ ...claim, text: excerpt(claim.text) })),
    ...findings,
    doesNotProve: [...doesNotProve],
  };
}

/** Keeps the gravest claims in their order, and counts the rest in a last entry. */
function shortlist(claims: Claim[]): Claim[] {
  if (claims.length <= MAX_LISTED_CLAIMS) return claims;
  const ranked = gravestFirst.flatMap((verdict) => claims.filter((c) => c.verdict === verdict));
  const kept = new Set(ranked.slice(0, MAX_LISTED_CLAIMS - 1));
  const rest = ranked.slice(kept.size);
  const count = (verdict: Verdict) => rest.filter((claim) => claim.verdict === verdict).length;
  const summary: Claim = {
    text: '',
    verdict: verdictOf(rest),
    reason: 'more_claims',
    detail: `${rest.length} more claims count towards the verdict but are not listed.`,
    evidence: Object.fromEntries(gravestFirst.map((verdict) => [verdict, count(verdict)])),
  };
  return [...claims.filter((claim) => kept.has(claim)), summary];
}

/** Shortens text for an answer, never between the halves of a surrogate pair. */
export function excerpt(text: string, limit = MAX_CLAIM_TEXT_LENGTH): string {
  if (text.length <= limit) return text.toWellFormed();
  const head = text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
  return `${head.toWellFormed()}…`;
}
