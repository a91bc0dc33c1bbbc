import { checkBasis, type TruthScore, type Verdict } from '#schemas';
import { judge } from './methods.js';

type Rechecked = { ok: true; verdict: Verdict; truth?: TruthScore } | { ok: false; reason: string };

/** Reaches a recorded check's verdict and score again, offline, from its receipt's `content.value`. */
export async function recheck(content: unknown): Promise<Rechecked> {
  const basis = checkBasis.safeParse(content);
  if (!basis.success) return { ok: false, reason: 'the content is not that of a known check' };
  const { input, delivery, evidence, transcript, stopped } = basis.data;
  const task = input ? { input } : delivery;
  if (!task) return { ok: false, reason: 'the content does not hold what was checked' };
  // What overran the server's limits would run here with none.
  if (stopped) return { ok: true, verdict: 'NOT_CHECKED' };
  const { verdict, truth } = await judge(task, transcript ?? evidence);
  if (!truth) return { ok: true, verdict };
  const { label, score, confidence } = truth;
  return { ok: true, verdict, truth: { label, score, confidence } };
}
