import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { receiptOf, writeOf } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  pageAnswer,
  purchaseRequest,
  purchasesQuery,
  purchaseView,
  readAnswer,
  writeAnswer,
  type Page,
  type PurchaseRequest,
  type PurchasesQuery,
  type PurchaseView,
  type Written,
} from '#schemas';
import { Checkout } from './checkout.js';
import { GetPurchase } from './get-purchase.js';
import { ListPurchases } from './list-purchases.js';
import { OrderPurchase } from './order-purchase.js';
import { settlementHeaders } from './x402/exchange.js';
import { paymentIn } from './x402/payment-header.js';

@Controller()
export class PurchasesController {
  constructor(
    private readonly queries: QueryBus,
    private readonly checkout: Checkout,
  ) {}

  @Endpoint({
    name: 'orderPurchase',
    route: 'POST /v1/purchases',
    summary: 'Buy a service, paying into escrow by x402',
    access: ['agent'],
    body: purchaseRequest,
    answer: writeAnswer(purchaseView),
    otherAnswers: {
      202: 'The payment is on its way to escrow. Poll the purchase; do not pay again.',
      402: 'Pay by x402: version 2 in the PAYMENT-REQUIRED header, version 1 in the body.',
    },
  })
  async order(
    @Req() request: ApiRequest<PurchaseRequest>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Written<PurchaseView>> {
    const command = new OrderPurchase(writeOf(request), {
      ...request.body,
      payment: paymentIn(request.headers),
    });
    const { appended, purchase } = await this.checkout.run(command);
    const { hold, escrow, amount } = purchase;
    if (hold)
      reply.headers(
        settlementHeaders({
          success: true,
          transaction: hold.fundingTxHash,
          payer: escrow.terms.payer,
          amount,
        }),
      );
    else reply.code(202);
    return { data: purchase, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'purchases',
    route: 'GET /v1/purchases',
    summary: 'List purchases, newest first, without their content',
    access: 'public',
    query: purchasesQuery,
    answer: pageAnswer(purchaseView),
  })
  list(@Req() { query }: ApiRequest<undefined, PurchasesQuery>): Promise<Page<PurchaseView>> {
    return this.queries.execute(new ListPurchases(query));
  }

  @Endpoint({
    name: 'purchase',
    route: 'GET /v1/purchases/:id',
    summary: 'A purchase and, for those who may read them, its payload and result',
    access: 'public',
    idOf: 'purchase',
    answer: readAnswer(purchaseView),
  })
  async get(@Req() { caller, params }: ApiRequest): Promise<{ data: PurchaseView }> {
    return { data: await this.queries.execute(new GetPurchase(caller, params.id)) };
  }
}
