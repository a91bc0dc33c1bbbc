import type { PurchaseView } from '#schemas';
import type { Passed } from '../proof/examine.js';
import type { KnownRecord } from './sentence.js';

const recordOf = ({ leaf }: Passed) => leaf as unknown as KnownRecord;

/** Where the server's summary of a purchase departs from the receipts that were verified for it. */
export function contradictionOf(
  view: PurchaseView,
  id: string,
  steps: Passed[],
): string | undefined {
  const records = steps.map(recordOf);
  if (
    view.id !== id ||
    records.some(({ facts }) => !('purchaseId' in facts) || facts.purchaseId !== id)
  )
    return 'a part of this answer belongs to another purchase';
  const order = records.find((record) => record.type === 'purchase.ordered')?.facts;
  const terms = ['amount', 'buyerId', 'sellerId', 'serviceId', 'method'] as const;
  if (terms.some((term) => view[term] !== order?.[term]))
    return 'the summary does not match the signed order';
  // A correction after a reorg may undo or supply any step.
  const backing = [view.status === 'pending' ? 'ordered' : view.status, 'corrected'];
  const isBacked = records.some(({ type }) => backing.includes(type.replace('purchase.', '')));
  return isBacked ? undefined : `no receipt shows that it is ${view.status}`;
}

export const isDisputed = ({ status, resolveBy, outcome }: PurchaseView) =>
  status === 'escrowed' && resolveBy !== null && outcome === null;

/** What an open purchase waits for, and until when. */
export function nextStepOf(view: PurchaseView): [what: string, by?: string] | undefined {
  if (view.status === 'pending') return ['Waiting for the payment to reach escrow.', view.payBy];
  if (view.status !== 'escrowed') return undefined;
  if (view.outcome) return ['Waiting for the payout to be confirmed on chain.'];
  if (view.resolveBy) return ['Waiting for the operator to decide the dispute.', view.resolveBy];
  if (view.reviewBy) return ['Waiting for the buyer to review the work.', view.reviewBy];
  return ['Waiting for the seller to deliver work that checks out.', view.hold?.deliverBy];
}

/** A check is recorded just before the delivery that it judged, and reads better just after. */
export function inReadingOrder<Step extends { id: string; index: number; facts: object }>(
  records: Step[],
): Step[] {
  const placeOf = ({ id, index }: Step) => {
    const delivery = records.find(
      ({ facts }) => 'outage' in facts && 'checkId' in facts && facts.checkId === id,
    );
    return delivery ? delivery.index + 0.5 : index;
  };
  return records.toSorted((one, other) => placeOf(one) - placeOf(other));
}
