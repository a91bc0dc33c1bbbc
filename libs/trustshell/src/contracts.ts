// Services, drafts and purchases, as TrustShell's listings and contracts.
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { Problem } from '#platform';
import { paymentIn, type OrderDraft } from '#purchases';
import type { PurchaseView, ServiceView } from '#schemas';
import type { Contract, Listing } from './shapes.js';

function asNumber(amount: string): number {
  if (Number.isSafeInteger(Number(amount))) return Number(amount);
  throw new Problem(422, 'price_too_large', `A JSON number cannot hold the price of ${amount}.`);
}

export const listingOf = (service: ServiceView): Listing => ({
  id: service.id,
  provider_agent_id: service.sellerId,
  service_type: service.type ?? null,
  service_name: service.name ?? null,
  description: service.description ?? null,
  base_price_usdc_raw: asNumber(service.price),
  min_repid_to_purchase: service.minRepid ?? 0,
  active: service.status === 'listed',
});

const dealOf = (deal: Pick<PurchaseView, 'serviceId' | 'buyerId' | 'sellerId' | 'amount'>) => ({
  service_id: deal.serviceId,
  buyer_agent_id: deal.buyerId,
  provider_agent_id: deal.sellerId,
  agreed_price_usdc_raw: asNumber(deal.amount),
});

export const unpaidContractOf = (draft: Omit<OrderDraft, 'payload'>): Contract => ({
  id: draft.purchaseId,
  status: draft.expired ? 'cancelled' : 'pending',
  ...dealOf(draft),
  receipts: [{ id: draft.receiptId, type: 'order.drafted' }],
});

/** The client polls until it meets a status that it knows as an end, and `refunded` is not one. */
function statusOf({ status, outcome, reviewBy, resolveBy }: PurchaseView): Contract['status'] {
  if (status === 'refunded') return 'cancelled';
  if (status !== 'escrowed' || outcome || !reviewBy) return status;
  return resolveBy ? 'disputed' : 'fulfilled';
}

export const contractOf = (purchase: PurchaseView): Contract => ({
  id: purchase.id,
  status: statusOf(purchase),
  ...dealOf(purchase),
  x402_payment_id: purchase.hold?.fundingTxHash,
  result: purchase.result,
  receipts: purchase.receipts,
});

const seconds = z.union([z.int().transform(String), z.string()]);
const flatPayment = z.looseObject({
  signature: z.string(),
  validAfter: seconds,
  validBefore: seconds,
});

function inEnvelope(header: string): string {
  try {
    const flat: unknown = JSON.parse(Buffer.from(header, 'base64').toString());
    const { signature, ...authorization } = flatPayment.parse(flat);
    const choice = { x402Version: 1, scheme: 'exact', network: 'base-sepolia' };
    const envelope = { ...choice, payload: { signature, authorization } };
    return Buffer.from(JSON.stringify(envelope)).toString('base64');
  } catch {
    // It is a standard payment, or the standard reader will say what is wrong with it.
    return header;
  }
}

/** The client sends its signed transfer bare, without x402's envelope. */
export function offeredPayment(headers: IncomingHttpHeaders) {
  const flat = headers['x-payment'];
  return paymentIn(
    typeof flat === 'string' ? { ...headers, 'x-payment': inEnvelope(flat) } : headers,
  );
}
