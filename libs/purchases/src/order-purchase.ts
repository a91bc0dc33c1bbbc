import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { askChain, Chain, type Payment, type PaymentFault } from '#chain';
import {
  AlreadyReserved,
  Ledger,
  LogStore,
  newId,
  reservationOf,
  WriteCommand,
  type Appended,
  type Reservation,
  type Write,
} from '#ledger';
import { ownAgentId, Problem } from '#platform';
import { canonicalJson } from '#proof';
import { streamOf, type EventOf, type PurchaseRequest } from '#schemas';
import { instantOf } from './domain/purchase.js';
import { holdIdOf, PAYMENT_SECONDS } from './domain/terms.js';
import { Quotes, type Order } from './quotes.js';
import { mismatchOf, paymentRequired } from './x402/exchange.js';
import { authorizationOf, type OfferedPayment } from './x402/payment-header.js';
import { Payments } from './x402/payments.js';

export type Ordered = EventOf<'purchase.ordered'>;

interface OrderRequest extends PurchaseRequest {
  /** The id that a draft set aside for the purchase. */
  purchaseId?: string;
}

export class OrderPurchase extends WriteCommand<
  Ordered,
  OrderRequest & { payment: OfferedPayment | undefined }
> {}

const isRefusal = (error: unknown) => error instanceof Problem || error instanceof AlreadyReserved;

/** Refuses with a 402 until the payment is good, then records the order for a worker to fund. */
@CommandHandler(OrderPurchase)
export class OrderPurchaseHandler implements ICommandHandler<OrderPurchase> {
  constructor(
    private readonly ledger: Ledger,
    private readonly store: LogStore,
    private readonly quotes: Quotes,
    private readonly payments: Payments,
    private readonly chain: Chain,
  ) {}

  async execute({
    write,
    body: { payment, ...request },
  }: OrderPurchase): Promise<Appended<Ordered>> {
    const buyerId = ownAgentId(write.caller);
    if (!payment) {
      const { order, spending } = await this.quotes.orderFor(buyerId, request);
      await this.payments.vet(spending);
      throw paymentRequired(this.quotes.quoteOf(order), 'payment_required');
    }

    const { from, nonce } = authorizationOf(payment.transfer);
    const once = reservationOf(
      `payment ${from} ${nonce}`,
      canonicalJson([buyerId, request, write.idempotency?.key]),
    );
    try {
      return await this.place(write, request, payment, once);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A payment sent again with its own order gets that purchase, whatever has changed since:
      // a refusal would invite a second signature.
      const holder = await this.store.holderOf<Ordered>(once.key);
      if (holder && holder.fingerprint === once.fingerprint) return holder.appended;
      throw error;
    }
  }

  private async place(
    write: Write,
    request: OrderRequest,
    payment: OfferedPayment,
    once: Reservation,
  ): Promise<Appended<Ordered>> {
    const { order, spending } = await this.quotes.orderFor(ownAgentId(write.caller), request);
    const quote = this.quotes.quoteOf(order);
    const id = request.purchaseId ?? newId();
    const authorization = authorizationOf(payment.transfer);
    const fault =
      mismatchOf(payment, quote) ??
      (await askChain(this.faultIn({ terms: order.terms, id: holdIdOf(id), authorization })));
    if (fault) throw paymentRequired(quote, fault);

    await this.payments.vet(spending);
    const payBy = instantOf((await askChain(this.chain.now())) + PAYMENT_SECONDS);
    await this.payments.keep(id, payment.transfer, spending);
    try {
      return await this.record(write, id, { ...order, payBy }, once);
    } catch (error) {
      // After any other failure the order may have been committed, and needs its payment.
      if (isRefusal(error)) await this.payments.discard(id);
      if (error instanceof AlreadyReserved && error.key === once.key)
        throw paymentRequired(quote, 'invalid_exact_evm_nonce_already_used');
      throw error;
    }
  }

  /** An expired payment that has reached the vault is let in, so that a worker sends it back. */
  private async faultIn(payment: Payment): Promise<PaymentFault | undefined> {
    const { escrow } = this.chain;
    const verdict = await escrow.verifyPayment(payment);
    if (verdict.ok) return undefined;
    const hasExpired = verdict.reason === 'invalid_exact_evm_payload_authorization_valid_before';
    return hasExpired && (await escrow.hasStrayed(payment)) ? undefined : verdict.reason;
  }

  private record(
    write: Write,
    id: string,
    { payload, acceptance, ...order }: Order & { payBy: string },
    once: Reservation,
  ): Promise<Appended<Ordered>> {
    const facts = { ...order, purchaseId: id, holdId: holdIdOf(id) };
    const content = { payload, acceptance };
    const stream = streamOf.purchase(id);
    return this.ledger.append<Ordered>(
      write,
      [{ id, type: 'purchase.ordered', stream, expectedVersion: 0, facts, content }],
      [once],
    );
  }
}
