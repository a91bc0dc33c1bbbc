import { stateAfter } from '#deal';
import { canonicalJson } from '#proof';
import type { PurchaseView } from '#schemas';
import type { Passed } from '../proof/examine.js';
import { inWords } from '../ui/format.js';

/** Where the server's summary of a purchase departs from the receipts that were verified for it. */
export function contradictionOf(
  view: PurchaseView,
  id: string,
  steps: Passed[],
): string | undefined {
  if (steps.some(({ leaf: { facts } }) => !('purchaseId' in facts) || facts.purchaseId !== id))
    return 'a part of this answer belongs to another purchase';
  // Steps that were recorded after the summary was read are no part of it.
  const history = view.receipts.flatMap(
    (own) => steps.find(({ leaf }) => leaf.id === own.id)?.leaf ?? [],
  );
  const isWhole = history.every(
    ({ stream, version }, place) => stream === `purchase/${id}` && version === place + 1,
  );
  const signed = isWhole && stateAfter(history as Parameters<typeof stateAfter>[0]);
  if (!signed) return 'its receipts are not the history of this purchase';
  const shown = new Map(Object.entries(view));
  const [field] =
    Object.entries(signed).find(
      ([name, value]) => canonicalJson(value) !== canonicalJson(shown.get(name) ?? null),
    ) ?? [];
  return field && `the summary and the receipts differ on “${inWords(field)}”`;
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
