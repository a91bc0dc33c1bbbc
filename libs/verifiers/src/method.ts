import type { CheckResult, EvidenceClass, RunEvidence, Transcript } from '#schemas';
import type { z } from 'zod';
import { excerpt } from './result.js';

export type Refusal = { ok: false; field: string; message: string };
export type Vetting = { ok: true } | Refusal;

export type Findings = Omit<CheckResult, 'verdict' | 'evidenceClass' | 'doesNotProve'> & {
  /** Where it is not the method's usual one. */
  evidenceClass?: EvidenceClass;
};

/** What was learned from outside, which is recorded so that the verdict can be reached again. */
export type Gathered = RunEvidence | Transcript;

type Eventually<Value> = Value | Promise<Value>;

/** A buyer's payload that can be met, and the way to judge what a seller offers for it. */
export interface Order<Evidence = RunEvidence> {
  ok: true;
  judge(result: unknown, evidence?: Evidence): Eventually<Findings>;
}

/** What one folder provides to become a check method. None of it reaches the network. */
export interface Method<Input, Terms = unknown, Evidence = RunEvidence> {
  evidenceClass: EvidenceClass;
  doesNotProve: readonly string[];
  check(input: Input, evidence?: Evidence): Eventually<Findings>;
  /** Absent from a method that no service can choose. */
  readOrder?(terms: Terms, payload: unknown): Eventually<Order<Evidence> | Refusal>;
  /** A further test of a readable order, made only before it is paid for. */
  vet?(payload: unknown): Vetting;
}

export const refusal = (field: string, message: string): Refusal => ({ ok: false, field, message });

/** The first fault in a payload or result. One that is no object lacks the field `needed`. */
export function refusalOf({ issues: [issue] }: z.ZodError, needed: string): Refusal {
  const field = issue?.path.join('.') || needed;
  return issue?.code === 'invalid_type'
    ? refusal(
        field,
        `Expected ${issue.path.length ? `a JSON ${issue.expected} at` : 'an object with'} ${field}`,
      )
    : refusal(field, excerpt(issue?.message ?? 'Invalid'));
}

export function malformed(part: 'order' | 'delivery', { field, message }: Refusal): Findings {
  const detail = `The ${part} cannot be judged. ${message}.`;
  const reason = `malformed_${part}`;
  return { claims: [{ text: '', verdict: 'NOT_CHECKED', reason, detail, evidence: { field } }] };
}

/** An order whose results must have this shape before they are judged. */
export function orderFor<Delivery, Evidence = RunEvidence>(
  shape: z.ZodType<Delivery>,
  needed: string,
  judge: (delivery: Delivery, evidence?: Evidence) => Eventually<Findings>,
): Order<Evidence> {
  return {
    ok: true,
    judge(result, evidence) {
      const delivery = shape.safeParse(result);
      return delivery.success
        ? judge(delivery.data, evidence)
        : malformed('delivery', refusalOf(delivery.error, needed));
    },
  };
}
