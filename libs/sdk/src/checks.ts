import {
  checkRequest,
  compareRequest,
  type CheckRequest,
  type CheckView,
  type CompareRequest,
  type ComparisonView,
  type WaitQuery,
  type Written,
} from '#schemas';
import { statedBy, type Session } from './session.js';
import { snapshotOf, type CallOptions } from './transport.js';
import {
  demand,
  demandAgreement,
  demandAllSigned,
  demandMatch,
  given,
  type Proven,
} from './verifier.js';

/** `wait` is how many seconds the server may hold its answer for a verdict that is pending. */
export type CheckOptions = CallOptions & WaitQuery;

/** A check's answer must give the recorded verdict, and nothing that is not recorded. */
function demandVerdict(stated: CheckView, record: Proven): CheckView {
  demand(record.type === 'check.recorded', 'answer', `${record.id} is not a check`);
  demandAllSigned(stated, { ...statedBy(record), id: record.id });
  demand(stated.verdict === record.facts.verdict, 'answer', 'it omits the verdict');
  return stated;
}

/** One that is still running has no receipt of its own yet, and must claim no findings. */
function demandPending(stated: CheckView, id: string): CheckView {
  const { at, agentId, trackedId } = stated;
  const kind = { method: 'evidence', evidenceClass: 'model-judged', verdict: null };
  demandAllSigned(stated, { ...kind, id: id.toLowerCase(), at, agentId, trackedId });
  return stated;
}

export async function proveCheck(
  session: Session,
  id: string,
  stated: CheckView,
  options: CallOptions,
): Promise<CheckView> {
  demandAgreement(stated, {});
  if (stated.verdict === null) return demandPending(stated, id);
  return demandVerdict(stated, await session.record(id, options));
}

export function runCheck(
  session: Session,
  body: CheckRequest,
  { wait, ...options }: CheckOptions,
): Promise<Written<CheckView>> {
  return session.append<CheckView, CheckRequest>(
    {
      ...options,
      route: '/v1/checks',
      query: { wait },
      schema: checkRequest,
      body,
      expect: ({ agentId = session.agentId, ...input }) => ({
        type: ['check.recorded', 'check.requested'],
        facts: given({ agentId }),
        content: { input },
        // A worker records the verdict of a check that was queued.
        ...(input.method === 'evidence' && { byAnyone: true }),
      }),
    },
    (data, record) => {
      if (record.type !== 'check.requested') return demandVerdict(data, record);
      demandAgreement(data, statedBy(record));
      return demandPending(data, record.facts.checkId);
    },
  );
}

/** Its two checks are verified. Which of them is the better is the server's word. */
export async function proveComparison(
  session: Session,
  record: Proven,
  stated: ComparisonView,
  options: CallOptions,
): Promise<ComparisonView> {
  demand(record.type === 'comparison.requested', 'answer', `${record.id} is not a comparison`);
  demandAgreement(stated, { id: record.id, at: record.at });
  await proveCheck(session, record.facts.firstCheckId, stated.first, options);
  await proveCheck(session, record.facts.secondCheckId, stated.second, options);
  return stated;
}

export async function compareClaims(
  session: Session,
  request: CompareRequest,
  { wait, ...options }: CheckOptions,
): Promise<Written<ComparisonView>> {
  const body = snapshotOf(request);
  return session.append<ComparisonView, CompareRequest>(
    {
      ...options,
      route: '/v1/comparisons',
      query: { wait },
      schema: compareRequest,
      body,
      expect: ({ agentId }) => ({ type: 'comparison.requested', facts: given({ agentId }) }),
    },
    async (data, record) => {
      await proveComparison(session, record, data, options);
      // The claims are in the two requests that were recorded with it.
      const requests = await session.receiptsFrom(record.index + 1, 2, options);
      const { deep, sources } = body;
      for (const [i, side] of (['first', 'second'] as const).entries())
        demandMatch(await session.open(requests[i]), {
          type: 'check.requested',
          facts: { checkId: data[side].id },
          content: { input: { method: 'evidence', text: body[side], deep, sources } },
        });
      return data;
    },
  );
}
