import { Inject } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Ledger, newId, WriteCommand, type Appended, type Write } from '#ledger';
import { CONFIG, type Config } from '#platform';
import type { CheckRequest } from '#schemas';
import { isForModels, missingFor, usesModels } from '#verifiers';
import { Checker } from './checker.js';
import { DailyCaps, type Payer } from './daily-caps.js';
import { checkRecordOf } from './domain/check.js';
import { requestOf, type CheckStreamEvent } from './domain/queued-check.js';
import { CheckQueue } from './queue/check-queue.js';
import { Subjects } from './subjects.js';

/** Records a verdict or, for a check that is queued, the request. */
export class RunCheck extends WriteCommand<CheckStreamEvent, CheckRequest> {
  // A repeat must not ask a model again, or count against a cap.
  override readonly actsFirst: boolean;

  constructor(write: Write & Payer, body: CheckRequest) {
    super(write, body);
    this.actsFirst = usesModels(body.method);
  }
}

@CommandHandler(RunCheck)
export class RunCheckHandler implements ICommandHandler<RunCheck> {
  constructor(
    private readonly ledger: Ledger,
    private readonly subjects: Subjects,
    private readonly checker: Checker,
    private readonly queue: CheckQueue,
    private readonly caps: DailyCaps,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async execute({
    write,
    body: { agentId: named, ...input },
  }: RunCheck): Promise<Appended<CheckStreamEvent>> {
    const agentId = await this.subjects.of(write.caller, named);
    const id = newId();
    if (
      input.method === 'evidence' &&
      !missingFor(input, this.config) &&
      (await isForModels(input.text))
    ) {
      await this.queue.admit(write, agentId, input);
      return this.ledger.append<CheckStreamEvent>(write, [
        requestOf({ checkId: id, agentId }, input),
      ]);
    }
    const result = await this.checker.run(
      { input },
      { agentId, operator: write.caller.role === 'admin' },
      { admit: () => this.caps.spend(write) },
    );
    const record = checkRecordOf({ id, method: input.method, agentId }, result);
    return this.ledger.append<CheckStreamEvent>(write, [{ ...record, expectedVersion: 0 }]);
  }
}
