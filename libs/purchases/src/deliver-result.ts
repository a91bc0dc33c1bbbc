import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { askChain, Chain } from '#chain';
import { Checker, checkRecordOf, DailyCaps, OverallCapReached, unrun } from '#checks';
import { newId, problemOf, WriteCommand, type Appended } from '#ledger';
import { ownAgentId, Problem } from '#platform';
import { isOutage, type DeliveryRequest, type PurchaseEvent } from '#schemas';
import { decideDelivery, decideSubmission, refusalOfDelivery } from './domain/moves.js';
import { purchaseAggregate, Purchases } from './purchase.aggregate.js';

export class DeliverResult extends WriteCommand<
  PurchaseEvent,
  DeliveryRequest & { purchaseId: string }
> {
  // A repeat must not ask a model again.
  override readonly actsFirst = true;
}

@CommandHandler(DeliverResult)
export class DeliverResultHandler implements ICommandHandler<DeliverResult> {
  constructor(
    private readonly purchases: Purchases,
    private readonly checker: Checker,
    private readonly caps: DailyCaps,
    private readonly chain: Chain,
  ) {}

  async execute({
    write,
    body: { purchaseId, result },
  }: DeliverResult): Promise<Appended<PurchaseEvent>> {
    const work = {
      agentId: ownAgentId(write.caller),
      now: await askChain(this.chain.now()),
      result,
    };
    const { purchase, order } = await this.purchases.getWithOrder(purchaseId);
    // Asked before the check as well, so that a delivery which will be refused costs nothing.
    const refusal = refusalOfDelivery(purchase, work);
    if (refusal) throw problemOf(purchaseAggregate, refusal, purchaseId);
    if (purchase.method === 'buyer')
      return this.purchases.move(write, purchaseId, (latest) => decideSubmission(latest, work));
    if (!order || order.acceptance.method === 'buyer')
      throw new Problem(
        409,
        'order_erased',
        'The order has been erased, so no delivery can be checked against it.',
      );

    const { acceptance, payload } = order;
    const task = { acceptance, payload, result };
    const judged = await this.checker
      .run(task, { agentId: purchase.buyerId }, { admit: () => this.caps.spend(write) })
      .catch((error: unknown) => {
        // Others used up the day's checks. As with any outage, the seller is not to blame.
        if (error instanceof OverallCapReached) return unrun(task);
        throw error;
      });
    const subject = { id: newId(), method: acceptance.method, agentId: work.agentId, purchaseId };
    const delivery = { ...work, check: checkRecordOf(subject, judged), outage: isOutage(judged) };
    return this.purchases.move(write, purchaseId, (latest) => decideDelivery(latest, delivery));
  }
}
