import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Ledger, newId, WriteCommand, type Appended, type LogEvent } from '#ledger';
import type { CompareRequest, ComparisonEvent } from '#schemas';
import { requestOf } from '../domain/queued-check.js';
import { CheckQueue } from '../queue/check-queue.js';
import { Subjects } from '../subjects.js';

export const comparisonStream = (id: string) => `comparison/${id}`;

export class CompareClaims extends WriteCommand<LogEvent, CompareRequest> {
  override readonly actsFirst = true;
}

/** Each claim gets a check of its own, so that neither can colour how the other is judged. */
@CommandHandler(CompareClaims)
export class CompareClaimsHandler implements ICommandHandler<CompareClaims> {
  constructor(
    private readonly ledger: Ledger,
    private readonly subjects: Subjects,
    private readonly queue: CheckQueue,
  ) {}

  async execute({
    write,
    body: { agentId: named, first, second, ...options },
  }: CompareClaims): Promise<Appended> {
    const agentId = await this.subjects.of(write.caller, named);
    await this.queue.admit(write, agentId, options, 2);
    const [id, firstCheckId, secondCheckId] = [newId(), newId(), newId()];
    const comparison: ComparisonEvent = {
      type: 'comparison.requested',
      facts: { agentId, firstCheckId, secondCheckId },
      content: {},
    };
    const request = (checkId: string, text: string) =>
      requestOf({ checkId, agentId }, { method: 'evidence', text, ...options });
    return this.ledger.append<LogEvent>(write, [
      { ...comparison, id, stream: comparisonStream(id), expectedVersion: 0 },
      request(firstCheckId, first),
      request(secondCheckId, second),
    ]);
  }
}
