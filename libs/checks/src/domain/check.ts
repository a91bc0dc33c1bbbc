import type { Entry, Recorded } from '#ledger';
import {
  streamOf,
  truthScore,
  type CheckBasis,
  type CheckEvent,
  type CheckResult,
  type CheckSummary,
  type CheckView,
  type EventOf,
} from '#schemas';

export interface CheckSubject extends Pick<
  CheckEvent['facts'],
  'method' | 'agentId' | 'purchaseId' | 'trackedId'
> {
  id: string;
}

/** A result with what it was reached from. */
export type Checked = CheckResult & { basis?: CheckBasis };

/** A check has a stream of its own. The verdict is public; what was checked is not. */
export function checkRecordOf(
  { id, ...subject }: CheckSubject,
  { verdict, evidenceClass, basis, ...findings }: Checked,
): CheckEvent & { id: string; stream: string } {
  const { truth, quorum } = findings;
  const measures = {
    ...(truth && { truth: truthScore.parse(truth) }),
    ...(quorum?.votes.length && { votes: quorum.votes }),
  };
  return {
    id,
    type: 'check.recorded',
    stream: streamOf.check(id),
    facts: { ...subject, verdict, evidenceClass, ...measures },
    content: { ...basis, ...findings },
  };
}

export function summaryOf({ id, at, facts }: Entry<CheckEvent>): CheckSummary {
  const { method, verdict, evidenceClass, agentId, purchaseId, trackedId, truth } = facts;
  return { id, at, method, verdict, evidenceClass, agentId, purchaseId, trackedId, truth };
}

export function viewOf(record: Recorded<CheckEvent>): CheckView {
  const summary = summaryOf(record);
  if (!record.content) return summary;
  const { claims, run, quorum, truth, citation, scrubbed, doesNotProve } = record.content.value;
  return { ...summary, claims, run, quorum, truth, citation, scrubbed, doesNotProve };
}

export function pendingViewOf({ at, facts }: Entry<EventOf<'check.requested'>>): CheckView {
  const { checkId: id, ...subject } = facts;
  return { id, at, method: 'evidence', verdict: null, evidenceClass: 'model-judged', ...subject };
}
