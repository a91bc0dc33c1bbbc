import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Agents, checkedWallet } from '#agents';
import { Chain } from '#chain';
import { Checker } from '#checks';
import { fieldProblem, Problem, Site } from '#platform';
import { GetAgentProfile } from '#reputation';
import type { EventOf, PurchaseRequest, ServiceAcceptance } from '#schemas';
import { reviewSecondsOf, termsOf } from './domain/terms.js';
import { GetService } from './services/get-service.js';
import { MinimumPrice } from './services/minimum-price.js';
import type { Quote } from './x402/exchange.js';
import type { Spending } from './x402/payments.js';

type Ordered = EventOf<'purchase.ordered'>;

/** A purchase but for its id and time. */
export type Order = Omit<Ordered['facts'], 'purchaseId' | 'holdId' | 'payBy'> & Ordered['content'];

/** Works out whether a buyer may order, what it must pay, and where. */
@Injectable()
export class Quotes {
  constructor(
    private readonly queries: QueryBus,
    private readonly agents: Agents,
    private readonly checker: Checker,
    private readonly chain: Chain,
    private readonly site: Site,
    private readonly minimumPrice: MinimumPrice,
  ) {}

  /** Refuses an order that no payment could make good. */
  async vet(buyerId: string, { serviceId, payload }: PurchaseRequest) {
    const service = await this.queries.execute(new GetService(serviceId, 'serviceId'));
    const { sellerId, acceptance } = service;
    if (sellerId === buyerId)
      throw fieldProblem(422, 'own_service', 'serviceId', 'an agent cannot buy its own service');
    const { wallet: seller, provenWallet } = await this.agents.get(sellerId);
    if (!seller || !acceptance || service.status === 'delisted')
      throw fieldProblem(
        409,
        'service_withdrawn',
        'serviceId',
        'that service is no longer on sale',
      );
    this.minimumPrice.check(service.price, 'serviceId');

    await this.vetBuyer(buyerId, service.minRepid);
    await this.vetPayload(acceptance, payload);
    return { ...service, acceptance, seller, sellerWalletProven: seller === provenWallet };
  }

  async orderFor(
    buyerId: string,
    request: PurchaseRequest,
  ): Promise<{ order: Order; spending: Spending }> {
    const { serviceId, payload, payer: named } = request;
    const offer = await this.vet(buyerId, request);
    const { sellerId, seller, acceptance, method, price: amount, deliverySeconds } = offer;
    const { wallet, caps, vouched } = await this.agents.get(buyerId);
    const payer = named ? checkedWallet(named, 'payer') : wallet;
    if (!payer)
      throw fieldProblem(
        422,
        'payer_unknown',
        'payer',
        'is required, since the buyer registered no wallet',
      );

    const terms = termsOf({ serviceId, acceptance, deliverySeconds, buyerId, payer, seller });
    const { network, escrow } = this.chain.info;
    const place = { network, escrow, vault: this.chain.escrow.vaultAddress(terms), terms };
    const deal = {
      serviceId,
      method,
      deliverySeconds,
      reviewSeconds: reviewSecondsOf(acceptance),
      sellerWalletProven: offer.sellerWalletProven,
    };
    return {
      order: { buyerId, sellerId, amount, ...deal, ...place, payload, acceptance },
      spending: { buyerId, amount, caps, vouched },
    };
  }

  quoteOf({
    serviceId,
    amount,
    network,
    escrow,
    vault,
    terms,
  }: Omit<Order, keyof Ordered['content']>): Quote {
    const place = { network, escrow, vault, terms };
    return { resource: this.site.urlOf('/v1/purchases'), serviceId, amount, place };
  }

  private async vetBuyer(buyerId: string, minRepid: number | undefined): Promise<void> {
    if (!minRepid) return;
    const { score } = (await this.queries.execute(new GetAgentProfile(buyerId, { fresh: true })))
      .repid;
    if (score < minRepid)
      throw new Problem(
        403,
        'repid_too_low',
        `The seller asks for a RepID of ${minRepid}, and this agent's is ${score}.`,
      );
  }

  private async vetPayload(acceptance: ServiceAcceptance, payload: unknown): Promise<void> {
    if (acceptance.method === 'buyer') return;
    const vetted = await this.checker.vet(acceptance, payload);
    if (vetted.ok) return;
    const field = ['payload', vetted.field].filter(Boolean).join('.');
    throw fieldProblem(422, 'uncheckable_order', field, vetted.message);
  }
}
