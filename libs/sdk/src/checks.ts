import { checkRequest, type CheckRequest, type CheckView, type Written } from '#schemas';
import { statedBy, type Session } from './session.js';
import { path, type CallOptions } from './transport.js';
import { demand, demandAllSigned, type Proven } from './verifier.js';

/** A check's answer must give the recorded verdict, and nothing that is not recorded. */
function demandVerdict(stated: CheckView, record: Proven): CheckView {
  demand(record.type === 'check.recorded', 'answer', `${record.id} is not a check`);
  demandAllSigned(stated, { ...statedBy(record), id: record.id });
  demand(stated.verdict === record.facts.verdict, 'answer', 'it omits the verdict');
  return stated;
}

export function runCheck(
  session: Session,
  body: CheckRequest,
  options: CallOptions,
): Promise<Written<CheckView>> {
  return session.append<CheckView, CheckRequest>(
    {
      ...options,
      route: '/v1/checks',
      schema: checkRequest,
      body,
      expect: ({ agentId, ...input }) => ({
        type: 'check.recorded',
        facts: { method: input.method, ...(agentId && { agentId }) },
        content: { input },
      }),
    },
    demandVerdict,
  );
}

export async function readCheck(
  session: Session,
  id: string,
  options: CallOptions,
): Promise<CheckView> {
  const stated = await session.http.data<CheckView>(path`/v1/checks/${id}`, options);
  return demandVerdict(stated, await session.record(id, options));
}
