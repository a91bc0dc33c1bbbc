import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Ledger, WriteCommand, type Appended } from '#ledger';
import { ownAgentId } from '#platform';
import type { SelfReportEvent, SelfReportRequest } from '#schemas';

export class ReportOutcome extends WriteCommand<SelfReportEvent, SelfReportRequest> {}

/** A report is a record type of its own, which neither RepID nor any purchase reads. */
@CommandHandler(ReportOutcome)
export class ReportOutcomeHandler implements ICommandHandler<ReportOutcome> {
  constructor(private readonly ledger: Ledger) {}

  execute({ write, body: report }: ReportOutcome): Promise<Appended<SelfReportEvent>> {
    const agentId = ownAgentId(write.caller);
    return this.ledger.append<SelfReportEvent>(write, [
      {
        type: 'outcome.reported',
        stream: `reports/${agentId}`,
        facts: { agentId, kind: report.kind, evidenceClass: 'self-reported' },
        content: { report },
      },
    ]);
  }
}
