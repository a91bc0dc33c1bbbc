import {
  purchaseRequest,
  streamOf,
  type PurchaseEvent,
  type PurchaseRequest,
  type PurchaseView,
  type Written,
} from '#schemas';
import { ApiError, InputError, PaymentRefusedError } from './errors.js';
import { guardedPayment, vetPayment, type Payment, type PaymentIntent } from './payment-guard.js';
import { asRead, type Session } from './session.js';
import type { CallOptions } from './transport.js';
import { demand, demandAgreement, type Proven } from './verifier.js';

const ROUTE = '/v1/purchases';

/** More than a purchase can have: a hundred deliveries, and what surrounds them. */
const MAX_RECORDS = 500;

/** Works a purchase out again from its receipts, as the server does. One may be at hand already. */
export async function provePurchase(
  session: Session,
  id: string,
  stated: PurchaseView,
  { atHand, signal }: CallOptions & { atHand?: Proven } = {},
): Promise<PurchaseView> {
  const { receipts } = stated as Partial<PurchaseView>;
  demand(Array.isArray(receipts) && receipts.length <= MAX_RECORDS, 'answer', 'it is no purchase');
  const [{ stateAfter }, ...fetched] = await Promise.all([
    import('#deal'),
    ...receipts.map(async (each) =>
      each.id === atHand?.id ? atHand : session.record(each.id, { signal }),
    ),
  ]);
  const stream = streamOf.purchase(id.toLowerCase());
  demand(
    fetched.every((record, i) => record.stream === stream && record.version === i + 1) &&
      (!atHand || fetched.includes(atHand)),
    'answer',
    `its receipts are not the history of purchase ${id}`,
  );
  const records = fetched as Proven<PurchaseEvent>[];
  const purchase = stateAfter(records);
  demand(purchase, 'answer', 'it has no receipt of its order');
  const order = records.find((record) => record.type === 'purchase.ordered');
  const work = records.findLast(
    (record) => record.type === 'purchase.delivered' || record.type === 'purchase.submitted',
  );
  const content = { payload: order?.content?.payload, result: work?.content?.result };
  demandAgreement(stated, { ...purchase, ...content });
  return { ...stated, ...purchase };
}

export async function proveListing(session: Session, serviceId: string, options: CallOptions) {
  const listing = await session.record(serviceId, options);
  demand(listing.type === 'service.listed', 'answer', `${serviceId} is not a service`);
  return listing;
}

export async function buy(
  session: Session,
  order: Omit<PurchaseRequest, 'payer'>,
  payment: Payment,
  { signal, idempotencyKey }: CallOptions & { idempotencyKey: string },
): Promise<Written<PurchaseView>> {
  vetPayment(payment);
  const { agentId: buyerId, http } = session;
  if (!buyerId) throw new InputError("buying needs the client's agentId, which the terms name");
  const { escrow } = await session.pins(signal);
  if (!escrow)
    throw new PaymentRefusedError('escrow_required', "the client's escrow address is required");

  // One key for the unpaid and the paid request: a repeat gets its purchase, and is not asked to pay.
  const call = { body: { ...order, payer: payment.wallet.address }, idempotencyKey, signal };
  const first = await http.json<Written<PurchaseView>>(ROUTE, call).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 'payment_required') return error;
    throw error;
  });
  const { serviceId, payload } = asRead(purchaseRequest, call.body);

  let written: Written<PurchaseView>;
  let signed: PaymentIntent | undefined;
  if (first instanceof ApiError) {
    const { facts, content } = await proveListing(session, serviceId, { signal });
    demand(content, 'content', "the service's terms are missing");
    const { sellerId, deliverySeconds } = facts;
    const deal = { serviceId, sellerId, buyerId, deliverySeconds, escrow };
    const agreed = { ...deal, acceptance: content.acceptance, payload };
    const { header, intent } = await guardedPayment(first.problem, agreed, payment);
    signed = intent;
    written = await http.json(ROUTE, { ...call, headers: { 'payment-signature': header } });
  } else written = first;

  const paid = signed && { amount: String(signed.amount), terms: signed.terms };
  const record = await session.openOwn(written.receipt, {
    type: 'purchase.ordered',
    facts: { serviceId, buyerId, escrow, ...paid },
    content: { payload },
  });
  const data = await provePurchase(session, record.id, written.data, { atHand: record, signal });
  return { ...written, data };
}
