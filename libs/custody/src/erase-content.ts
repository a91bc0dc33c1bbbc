import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Agents } from '#agents';
import { Ledger, LogStore, WriteCommand, type Appended } from '#ledger';
import { notFound, Problem } from '#platform';
import type { Erasure } from '#schemas';
import { erasureOfRecord } from './domain/erasure.js';
import { Eraser, type Erased } from './eraser.js';

export class EraseContent extends WriteCommand<
  Erased,
  { receiptId: string } | { agentId: string }
> {}

/** Recorded first and carried out second, so that no content vanishes without a record of why. */
@CommandHandler(EraseContent)
export class EraseContentHandler implements ICommandHandler<EraseContent> {
  constructor(
    private readonly ledger: Ledger,
    private readonly store: LogStore,
    private readonly agents: Agents,
    private readonly eraser: Eraser,
  ) {}

  async execute({ write, body }: EraseContent): Promise<Appended<Erased>> {
    const facts = await this.erasureOf(body);
    const { openPurchases, runningChecks } = await this.eraser.reachOf(facts);
    const [[open], [running]] = [openPurchases.keys(), runningChecks];
    if (running)
      throw new Problem(
        409,
        'check_running',
        `${running} is running. Ask again once it has ended.`,
      );
    if (open)
      throw new Problem(
        409,
        'purchase_open',
        `Purchase ${open} is still open and needs its content. Ask again once it has ended.`,
      );
    const appended = await this.ledger.append<Erased>(write, [
      { type: 'content.erased', stream: 'erasures', facts, content: {} },
    ]);
    await this.eraser.run(String(appended.record.index));
    return appended;
  }

  private async erasureOf(body: EraseContent['body']): Promise<Erasure> {
    if ('agentId' in body) {
      await this.agents.mustExist([body.agentId], () => 'id');
      return { of: 'agent', subjectId: body.agentId };
    }
    const found = await this.store.prove({ id: body.receiptId });
    if (!found) throw notFound('receipt', body.receiptId);
    return erasureOfRecord(found.record);
  }
}
