import { z } from 'zod';
import { sha256Hex } from '#proof';
import { id, okfMethod, type OkfMethod, type Verdict } from '#schemas';
import type { Bundle } from './bundle.js';
import { RESULT_KEYS, type Concept } from './concept.js';

export const OUR_ACTOR = /^counterfoil\/[\w.+-]+$/;

const result = z.object({
  by: z.string().regex(OUR_ACTOR),
  at: z.iso.datetime(),
  verdict: z.enum(['supported', 'contradicted', 'not_checked']),
  complete: z.boolean(),
  receipt: id,
  salt: z.string(),
  sha256: z.string(),
});

/** What a file says of its last check. Anyone can type one: only the log can confirm it. */
export type Result = z.infer<typeof result>;
export type Results = Partial<Record<OkfMethod, Result>>;

export const inLowerCase = (verdict: Verdict) => verdict.toLowerCase() as Result['verdict'];

export const resultOf = (concept: Concept, method: OkfMethod): Result | undefined =>
  result.safeParse(concept.data[RESULT_KEYS[method]]).data;

/** Salted because the log is public, where a plain hash would confirm a guess at the text. */
export function sealOf(bundle: Bundle, concept: Concept, method: OkfMethod, salt: string): string {
  const sources = method === 'cite' ? bundle.sourcePaths(concept) : [];
  return sha256Hex([salt, ...[concept.path, ...sources].map(bundle.digest)].join('\n'));
}

export type Freshness = 'current' | 'never_checked' | 'changed' | 'past_stale_after';

export function freshnessOf(
  bundle: Bundle,
  concept: Concept,
  method: OkfMethod,
  now: number,
): Freshness {
  const last = resultOf(concept, method);
  if (!last) return 'never_checked';
  if (last.sha256 !== sealOf(bundle, concept, method, last.salt)) return 'changed';
  const { staleAfter = Infinity } = concept;
  return Date.parse(last.at) < staleAfter && staleAfter <= now ? 'past_stale_after' : 'current';
}

/** The results in a file that are still about what it says. */
export function currentResults(bundle: Bundle, concept: Concept, now: number): Results {
  return Object.fromEntries(
    okfMethod.options
      .filter((method) => freshnessOf(bundle, concept, method, now) === 'current')
      .map((method) => [method, resultOf(concept, method)]),
  );
}

export type Stamp = Pick<Result, 'by' | 'at' | 'receipt'> & { method: OkfMethod };

/** One stamp for each command that supported every claim, and none if either contradicted one. */
export function stampsFor(results: Results): Stamp[] {
  if (Object.values(results).some(({ verdict }) => verdict === 'contradicted')) return [];
  return okfMethod.options.flatMap((method) => {
    const last = results[method];
    if (last?.verdict !== 'supported') return [];
    return { by: last.by, at: last.at, method, receipt: last.receipt };
  });
}
