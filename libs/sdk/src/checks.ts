import { checkRequest, type CheckRequest, type CheckView, type Written } from '#schemas';
import { statedBy, type Session } from './session.js';
import { path, type CallOptions } from './transport.js';
import { demand, demandAgreement, type Proven } from './verifier.js';

const UNSAID = {
  purchaseId: undefined,
  claims: undefined,
  run: undefined,
  doesNotProve: undefined,
};

function demandVerdict(stated: CheckView, record: Proven): void {
  demand(record.type === 'check.recorded', 'answer', `${record.id} is not a check`);
  demandAgreement(stated, { ...UNSAID, ...statedBy(record), id: record.id });
}

export async function runCheck(
  session: Session,
  body: CheckRequest,
  options: CallOptions,
): Promise<Written<CheckView>> {
  const { written, record } = await session.append<CheckView, CheckRequest>({
    ...options,
    route: '/v1/checks',
    schema: checkRequest,
    body,
    expect: ({ agentId, ...input }) => ({
      type: 'check.recorded',
      facts: { method: input.method, ...(agentId && { agentId }) },
      content: { input },
    }),
  });
  demandVerdict(written.data, record);
  return written;
}

export async function readCheck(
  session: Session,
  id: string,
  options: CallOptions,
): Promise<CheckView> {
  const stated = await session.http.data<CheckView>(path`/v1/checks/${id}`, options);
  demandVerdict(stated, await session.record(id, options));
  return stated;
}
