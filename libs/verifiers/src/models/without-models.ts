import { arithmetic } from '../arithmetic/method.js';
import { isCalculation } from '../arithmetic/outcomes.js';
import type { Findings } from '../method.js';
import { verdictOf } from '../result.js';
import { unfit } from './outcomes.js';

/** The findings on a claim that is not for models to decide: a calculation, or one unfit to send. */
export async function withoutModels(text: string): Promise<Findings | undefined> {
  const { claims } = await arithmetic.check({ method: 'arithmetic', text });
  // Where exact arithmetic understood everything and still held back, a model's guess is no better.
  if (verdictOf(claims) !== 'NOT_CHECKED' || claims.every(({ reason }) => isCalculation(reason)))
    return { claims, evidenceClass: 'computed' };
  const why = unfit(text);
  return why && { claims: [{ text, ...why }] };
}

/** The length is tested first, so that no long text is read outside a sandbox. */
export const isForModels = async (text: string): Promise<boolean> =>
  !unfit(text) && !(await withoutModels(text));
