import type { Decision, Recorded } from '#ledger';
import {
  isOutage,
  streamOf,
  type CheckEvent,
  type CheckProgress,
  type CheckStep,
  type EventOf,
  type EvidenceCheck,
  type QueuedCheckEvent,
} from '#schemas';
import { checkRecordOf, type Checked } from './check.js';

export type CheckStreamEvent = CheckEvent | QueuedCheckEvent;
type Subject = EventOf<'check.requested'>['facts'];

export interface QueuedCheck {
  request?: Recorded<EventOf<'check.requested'>>;
  /** What each step gave, where its content was read. */
  steps: Partial<Record<CheckStep, { outcome?: unknown }>>;
  finished: boolean;
}

export const unrequested: QueuedCheck = { steps: {}, finished: false };

export function evolve(check: QueuedCheck, record: Recorded<CheckStreamEvent>): QueuedCheck {
  if (record.type === 'check.requested') return { ...check, request: record };
  if (record.type !== 'check.progressed') return { ...check, finished: true };
  return { ...check, steps: { ...check.steps, [record.facts.step]: record.content?.value ?? {} } };
}

/** Opens a check's stream. The check's id is kept for the record of its verdict. */
export const requestOf = (facts: Subject, input: EvidenceCheck) => ({
  type: 'check.requested' as const,
  stream: streamOf.check(facts.checkId),
  expectedVersion: 0,
  facts,
  content: { input },
});

type CheckDecision = Decision<CheckStreamEvent, never>;

/** A job may run twice at once, and the second to get here records nothing. */
export function decideStep(
  { request, steps, finished }: QueuedCheck,
  { outcome, ...progress }: Omit<CheckProgress, 'at'> & { outcome: unknown },
): CheckDecision {
  if (!request || finished || steps[progress.step]) return { ok: true, events: [] };
  const facts = { ...request.facts, ...progress };
  return { ok: true, events: [{ type: 'check.progressed', facts, content: { outcome } }] };
}

export function decideVerdict({ request, finished }: QueuedCheck, checked: Checked): CheckDecision {
  if (!request || finished) return { ok: true, events: [] };
  const { checkId, ...subject } = request.facts;
  const { id, type, facts, content } = checkRecordOf(
    { id: checkId, method: 'evidence', ...subject },
    checked,
  );
  const verdict = { id, type, facts, content };
  const ending = { ...request.facts, outage: isOutage(checked) };
  return { ok: true, events: [verdict, { type: 'check.finished', facts: ending, content: {} }] };
}
