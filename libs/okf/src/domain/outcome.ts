import {
  hasScore,
  OUTAGE_REASON,
  type CheckEvent,
  type ConceptClaim,
  type Verdict,
} from '#schemas';

export type Finding = Omit<ConceptClaim, 'text' | 'line' | 'source'>;

export const unchecked = (reason: string, detail: string): Finding => ({
  verdict: 'NOT_CHECKED',
  reason,
  detail,
});

export function findingOf(checkId: string, { facts, content }: Omit<CheckEvent, 'type'>): Finding {
  const { verdict, truth } = facts;
  const deciding = content.claims.find((claim) => claim.verdict === verdict);
  const quotes = content.truth?.lanes.flatMap((lane) => lane.quotes) ?? [];
  const sources = [...new Set(quotes.map(({ url, title }) => url ?? title))];
  return {
    verdict,
    reason: content.citation?.finding ?? deciding?.reason ?? 'no_claim',
    detail: deciding?.detail ?? 'Nothing in it could be checked.',
    checkId,
    ...(truth &&
      hasScore(truth) && {
        label: truth.label,
        truthScore: truth.score,
        confidence: truth.confidence / 100,
      }),
    ...(sources.length > 0 && { sources }),
  };
}

export const wasJudged = ({ checkId, reason }: Finding) =>
  checkId !== undefined && reason !== OUTAGE_REASON;

export const outageIn = (claims: Finding[]) =>
  claims.find(({ reason }) => reason === OUTAGE_REASON);

/** A concept survives only if it makes a claim, and every claim survives. */
export function verdictOf(claims: Pick<ConceptClaim, 'verdict'>[]): Verdict {
  if (claims.some(({ verdict }) => verdict === 'CONTRADICTED')) return 'CONTRADICTED';
  const survives = claims.length > 0 && claims.every(({ verdict }) => verdict === 'SUPPORTED');
  return survives ? 'SUPPORTED' : 'NOT_CHECKED';
}

export function tallyOf(claims: Pick<ConceptClaim, 'verdict'>[]): string {
  if (claims.length === 0) return 'It makes no claim that this command checks.';
  const counts = (['SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED'] as const)
    .map((kind) => [claims.filter(({ verdict }) => verdict === kind).length, kind] as const)
    .filter(([count]) => count > 0)
    .map(([count, kind]) => `${count} ${kind.toLowerCase().replace('_', ' ')}`);
  return `Claims: ${counts.join(', ')}.`;
}
