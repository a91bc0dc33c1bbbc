import {
  OUTAGE_REASON,
  type Acceptance,
  type CheckBasis,
  type CheckInput,
  type CheckMethod,
  type CheckResult,
  type CheckTask,
} from '#schemas';
import { malformed, refusal, type Gathered, type Method, type Vetting } from './method.js';
import { resultOf } from './result.js';

type Named<Name extends CheckMethod> = Method<
  Extract<CheckInput, { method: Name }>,
  Extract<Acceptance, { method: Name }>,
  never
>;

type AnyMethod = Method<CheckInput, Acceptance, Gathered>;

// Loaded on first use, so that a command or server starts without the parsers that it may not need.
const methods: { [Name in CheckMethod]: () => Promise<Named<Name>> } = {
  arithmetic: async () => (await import('./arithmetic/method.js')).arithmetic,
  quote: async () => (await import('./quote/method.js')).quote,
  'ci-run': async () => (await import('./ci-run/method.js')).ciRun,
  'json-schema': async () => (await import('./json-schema/method.js')).jsonSchema,
  sha256: async () => (await import('./sha256/method.js')).sha256,
  quorum: async () => (await import('./quorum/method.js')).quorum,
  evidence: async () => (await import('./evidence/method.js')).evidence,
  citation: async () => (await import('./citation/method.js')).citation,
};

const methodNamed = (name: CheckMethod): Promise<AnyMethod> => methods[name]();

const orderOf = async (method: AnyMethod, terms: Acceptance, payload: unknown) =>
  (await method.readOrder?.(terms, payload)) ?? refusal('', 'This method judges no deliveries');

/**
 * Judges a claim. The input is expected to have passed the `checkInput` schema.
 * A `ci-run` is judged on what `gatherEvidence` found, and a model's method on what
 * `consultModels` was told.
 *
 * @example
 * const { verdict } = await runCheck({ method: 'arithmetic', text: '15% of 2,400 is 360.' });
 */
export async function runCheck(input: CheckInput, evidence?: Gathered): Promise<CheckResult> {
  const method = await methodNamed(input.method);
  return resultOf(method, await method.check(input, evidence));
}

/** Says, before any payment, whether a buyer's payload can be met under a service's terms. */
export async function vetOrder(acceptance: Acceptance, payload: unknown): Promise<Vetting> {
  const method = await methodNamed(acceptance.method);
  const order = await orderOf(method, acceptance, payload);
  return order.ok ? (method.vet?.(payload) ?? { ok: true }) : order;
}

/** Judges a seller's result against the buyer's payload. Both may be any JSON value. */
export async function judgeDelivery(
  acceptance: Acceptance,
  payload: unknown,
  result: unknown,
  evidence?: Gathered,
): Promise<CheckResult> {
  const method = await methodNamed(acceptance.method);
  const order = await orderOf(method, acceptance, payload);
  return resultOf(
    method,
    order.ok ? await order.judge(result, evidence) : malformed('order', order),
  );
}

export const judge = (task: CheckTask, evidence?: Gathered): Promise<CheckResult> =>
  'input' in task
    ? runCheck(task.input, evidence)
    : judgeDelivery(task.acceptance, task.payload, task.result, evidence);

export const methodOf = (task: CheckTask): CheckMethod =>
  ('input' in task ? task.input : task.acceptance).method;

const stops = {
  too_costly: {
    reason: 'too_costly',
    detail: 'It needs more time or memory than a check is given.',
  },
  unavailable: { reason: OUTAGE_REASON, detail: 'The check could not be run. Try again.' },
};

/** The result of a check that never finished. */
export async function stoppedResult(
  task: CheckTask,
  why: NonNullable<CheckBasis['stopped']>,
): Promise<CheckResult> {
  const claims = [{ text: '', verdict: 'NOT_CHECKED' as const, ...stops[why] }];
  return resultOf(await methodNamed(methodOf(task)), { claims });
}
