import { canonicalJson } from '#proof';
import type { Receipt, SelfReport, SelfReportRequest, Written } from '#schemas';
import { redact } from '#screen';
import type { Counterfoil } from '#sdk';
import { withServer, type Connection } from '../connection/index.js';
import { runsIn, type Run } from '../consent/index.js';
import { HarnessError, type Store } from '../store/index.js';
import { inspectOwnLog, receiptsIn } from './inspect.js';

/** The tree's path and what the command printed stay on this machine. */
const reportOf = ({ command, verdict, exitCode, durationMs, at }: Run): SelfReportRequest => ({
  kind: 'command',
  command: redact(command).text,
  verdict,
  exitCode,
  durationMs,
  ranAt: at,
});

/** `of` is the idempotency key too, so a report that is sent again after a crash is recorded once. */
async function send(store: Store, client: Counterfoil, of: string, report: SelfReportRequest) {
  const { receipt } = await client.http.json<Written<SelfReport>>('/v1/self-reports', {
    body: report,
    idempotencyKey: of,
  });
  const record = await client.verify(receipt);
  const isOurs =
    record.type === 'outcome.reported' &&
    record.facts.agentId === client.agentId &&
    canonicalJson(record.content ?? null) === canonicalJson({ report });
  if (!isOurs) throw new HarnessError('the server recorded something other than what was sent');
  await receiptsIn(store).append(() => ({ of, kind: report.kind, receipt }));
  return receipt;
}

export const reportRun = (store: Store, connection: Connection, run: Run): Promise<Receipt> =>
  withServer(connection, (client) => send(store, client, run.id, reportOf(run)));

/** Reports each run that has no receipt yet, and then the end of the guard's log. */
export function reportAll(store: Store, connection: Connection): Promise<Receipt[]> {
  return withServer(connection, async (client) => {
    const reported = new Set(Array.from(receiptsIn(store).entries(), ({ of }) => of));
    const receipts = [];
    for (const run of runsIn(store).entries())
      if (!reported.has(run.id)) receipts.push(await send(store, client, run.id, reportOf(run)));

    const { entries, head, fault } = inspectOwnLog(store);
    if (fault) throw new HarnessError(`the guard's log is broken, and was not reported: ${fault}`);
    if (entries > 0 && !reported.has(head))
      receipts.push(await send(store, client, head, { kind: 'guard-log', entries, head }));
    return receipts;
  });
}
