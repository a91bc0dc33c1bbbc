import type { z } from 'zod';
import * as api from '#schemas';
import type { Payment } from '../payment-guard.js';
import { buy, proveListing, provePurchase } from '../purchases.js';
import { path, snapshotOf, underOneKey, type CallOptions, type List } from '../transport.js';
import { demandAgreement, type Expected } from '../verifier.js';
import { waitUntil, type WaitOptions } from '../wait.js';
import type { Filter, Input, Written } from './base.js';
import { ReputationMethods } from './reputation.js';

const ENDED: api.PurchaseStatus[] = ['settled', 'refunded', 'cancelled'];

/** Services and purchases. */
export abstract class MarketMethods extends ReputationMethods {
  offerService(
    body: Input<typeof api.offerServiceRequest>,
    options?: CallOptions,
  ): Written<api.ServiceView> {
    return this.write(
      '/v1/services',
      api.offerServiceRequest,
      body,
      options,
      ({ price, deliverySeconds, minRepid, description, ...listing }) => ({
        type: 'service.listed',
        facts: { price, deliverySeconds, minRepid },
        content: { ...listing, description },
      }),
    );
  }

  repriceService(
    serviceId: string,
    body: api.RepriceRequest,
    options?: CallOptions,
  ): Written<api.ServiceView> {
    return this.write(
      path`/v1/services/${serviceId}/price`,
      api.repriceRequest,
      body,
      options,
      ({ price }) => ({
        type: 'service.repriced',
        facts: { serviceId, price },
      }),
    );
  }

  delistService(serviceId: string, options?: CallOptions): Written<api.ServiceView> {
    return this.act(path`/v1/services/${serviceId}/delist`, options, {
      type: 'service.delisted',
      facts: { serviceId },
    });
  }

  /** Its seller, text and terms are verified. Its price and status may have changed since, and are not. */
  async service(id: string, options: CallOptions = {}): Promise<api.ServiceView> {
    const stated = await this.about<api.ServiceView>(id, path`/v1/services/${id}`, options);
    const { facts, content } = await proveListing(this.session, id, options);
    const { name, type, description, acceptance } = content ?? {};
    demandAgreement(stated, { ...facts, name, type, description, acceptance, price: stated.price });
    return stated;
  }

  services(filter?: Filter<api.ServicesQuery>, options?: CallOptions): List<api.ServiceView> {
    return this.http.list('/v1/services', filter, options);
  }

  /**
   * Orders a service and pays into escrow by x402, if the payment guard allows it. It signs once.
   *
   * @example
   * await ledger.orderPurchase(
   *   { serviceId, payload: { expression: '17 * 23' } },
   *   { wallet, origin: 'program', cap: 10_000n, policy: ({ sellerId }) => trusted.has(sellerId) },
   * );
   */
  orderPurchase(
    order: Omit<api.PurchaseRequest, 'payer'>,
    payment: Payment,
    options: CallOptions = {},
  ): Written<api.PurchaseView> {
    return underOneKey(options, (call) =>
      buy(this.session, snapshotOf(order), { ...payment }, call),
    );
  }

  /** Worked out again from its receipts, each of which is verified. */
  async purchase(id: string, options?: CallOptions): Promise<api.PurchaseView> {
    const stated = await this.http.data<api.PurchaseView>(path`/v1/purchases/${id}`, options);
    return provePurchase(this.session, id, stated, options);
  }

  purchases(filter?: Filter<api.PurchasesQuery>, options?: CallOptions): List<api.PurchaseView> {
    return this.http.list('/v1/purchases', filter, options);
  }

  /** Waits until the purchase is as wanted or has ended, and then verifies it. */
  waitForPurchase(
    id: string,
    isReady: (purchase: api.PurchaseView) => boolean,
    options?: WaitOptions,
  ): Promise<api.PurchaseView> {
    const isOver = (purchase: api.PurchaseView) =>
      ENDED.includes(purchase.status) || isReady(purchase);
    const look = async (signal: AbortSignal) => {
      const stated = await this.http.data<api.PurchaseView>(path`/v1/purchases/${id}`, { signal });
      const proven = isOver(stated) && (await provePurchase(this.session, id, stated, { signal }));
      return proven && isOver(proven) && proven;
    };
    return waitUntil(`purchase ${id}`, look, options);
  }

  /** Waits until the purchase is `settled`, `refunded` or `cancelled`. Look at which. */
  waitForSettlement(id: string, options?: WaitOptions): Promise<api.PurchaseView> {
    return this.waitForPurchase(id, () => false, options);
  }

  deliverResult(
    id: string,
    body: api.DeliveryRequest,
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(
      id,
      'delivery',
      ['purchase.delivered', 'purchase.submitted'],
      api.deliveryRequest,
      body,
      options,
    );
  }

  declinePurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(id, 'decline', 'purchase.declined', api.explainedRequest, body, options);
  }

  acceptDelivery(id: string, options?: CallOptions): Written<api.PurchaseView> {
    return this.move(id, 'accept', 'purchase.accepted', api.emptyRequest, {}, options);
  }

  disputePurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(id, 'dispute', 'purchase.disputed', api.explainedRequest, body, options);
  }

  resolveDispute(
    id: string,
    body: api.ResolutionRequest,
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(id, 'resolve', 'purchase.resolved', api.resolutionRequest, body, options);
  }

  cancelPurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(id, 'cancel', 'purchase.withdrawn', api.explainedRequest, body, options);
  }

  overturnPurchase(
    id: string,
    body: api.ExplainedRequest = {},
    options?: CallOptions,
  ): Written<api.PurchaseView> {
    return this.move(id, 'overturn', 'purchase.overturned', api.explainedRequest, body, options);
  }

  /** Test USDC, on the local chain only. */
  faucet(body: api.FaucetRequest, options?: CallOptions): Written<api.FaucetPayout> {
    return this.write('/v1/dev/faucet', api.faucetRequest, body, options, (facts) => ({
      type: 'faucet.paid',
      facts,
    }));
  }

  private move<Sent extends { toSeller?: string; reason?: string; result?: object }>(
    purchaseId: string,
    move: string,
    type: Expected['type'],
    schema: z.ZodType<Sent>,
    body: object,
    options: CallOptions = {},
  ): Written<api.PurchaseView> {
    return this.session.append<api.PurchaseView, Sent>(
      {
        ...options,
        route: path`/v1/purchases/${purchaseId}/${move}`,
        schema,
        body,
        expect: ({ toSeller, reason, result }) => ({
          type,
          facts: { purchaseId, ...(toSeller && { toSeller }) },
          content: { reason, result },
        }),
      },
      (data, atHand) => provePurchase(this.session, purchaseId, data, { ...options, atHand }),
    );
  }
}
