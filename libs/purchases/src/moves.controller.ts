import { Controller, Req } from '@nestjs/common';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  deliveryRequest,
  emptyRequest,
  explainedRequest,
  purchaseView,
  resolutionRequest,
  writeAnswer,
  type DeliveryRequest,
  type ExplainedRequest,
  type PurchaseView,
  type ResolutionRequest,
  type Written,
} from '#schemas';
import { DeliverResult } from './deliver-result.js';
import { stateAfter } from './domain/purchase.js';
import { MakeMove, type Action } from './make-move.js';
import { Purchases } from './purchase.aggregate.js';

type Answer = Promise<Written<PurchaseView | null>>;

const onPurchase = { idOf: 'purchase', body: explainedRequest, answer: writeAnswer(purchaseView) };

@Controller()
export class MovesController {
  constructor(
    private readonly writes: Writes,
    private readonly purchases: Purchases,
  ) {}

  @Endpoint({
    ...onPurchase,
    name: 'deliverResult',
    route: 'POST /v1/purchases/:id/delivery',
    summary: "Deliver the work, for the service's acceptance check or the buyer to judge",
    access: ['agent'],
    body: deliveryRequest,
  })
  deliver(@Req() request: ApiRequest<DeliveryRequest>): Answer {
    return this.run(
      new DeliverResult(writeOf(request), { ...request.body, purchaseId: request.params.id }),
    );
  }

  @Endpoint({
    ...onPurchase,
    name: 'declinePurchase',
    route: 'POST /v1/purchases/:id/decline',
    summary: 'As the seller, turn an order down. The buyer is refunded',
    access: ['agent'],
  })
  decline(@Req() request: ApiRequest<ExplainedRequest>): Answer {
    return this.move(request, { action: 'decline' });
  }

  @Endpoint({
    ...onPurchase,
    name: 'acceptDelivery',
    route: 'POST /v1/purchases/:id/accept',
    summary: 'As the buyer, accept work that is yours to judge. The seller is paid',
    access: ['agent'],
    body: emptyRequest,
  })
  accept(@Req() request: ApiRequest<ExplainedRequest>): Answer {
    return this.move(request, { action: 'accept' });
  }

  @Endpoint({
    ...onPurchase,
    name: 'disputePurchase',
    route: 'POST /v1/purchases/:id/dispute',
    summary: 'As the buyer, ask the operator to judge the work instead',
    access: ['agent'],
  })
  dispute(@Req() request: ApiRequest<ExplainedRequest>): Answer {
    return this.move(request, { action: 'dispute' });
  }

  @Endpoint({
    ...onPurchase,
    name: 'resolveDispute',
    route: 'POST /v1/purchases/:id/resolve',
    summary: 'Resolve a dispute, by splitting the payment',
    access: ['admin'],
    body: resolutionRequest,
  })
  resolve(@Req() request: ApiRequest<ResolutionRequest>): Answer {
    return this.move(request, { action: 'resolve', toSeller: request.body.toSeller });
  }

  @Endpoint({
    ...onPurchase,
    name: 'cancelPurchase',
    route: 'POST /v1/purchases/:id/cancel',
    summary: 'Call a purchase off: the buyer while it is pending, the operator until it is decided',
    access: ['admin', 'agent'],
  })
  cancel(@Req() request: ApiRequest<ExplainedRequest>): Answer {
    return this.move(request, { action: 'cancel' });
  }

  @Endpoint({
    ...onPurchase,
    name: 'overturnPurchase',
    route: 'POST /v1/purchases/:id/overturn',
    summary: 'Find that an outcome was wrong. Its feedback is revoked, and no money moves',
    access: ['admin'],
  })
  overturn(@Req() request: ApiRequest<ExplainedRequest>): Answer {
    return this.move(request, { action: 'overturn' });
  }

  private move(request: ApiRequest<ExplainedRequest>, action: Action): Answer {
    const { body, params } = request;
    return this.run(
      new MakeMove(writeOf(request), { ...action, reason: body.reason, purchaseId: params.id }),
    );
  }

  private async run(command: DeliverResult | MakeMove): Answer {
    const appended = await this.writes.run(command);
    const { records } = await this.purchases.get(command.body.purchaseId);
    // As it stood at this move, so that a repeat gets the same answer.
    return {
      data: stateAfter(records.slice(0, appended.record.version)),
      receipt: receiptOf(appended),
    };
  }
}
