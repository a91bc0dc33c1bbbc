import type { Purchase } from '#deal';
import type { PurchaseEvent } from '#schemas';

export { endOf, evolve, type Purchase, stateAfter } from '#deal';

export const secondsOf = (instant: string) => Date.parse(instant) / 1000;
export const instantOf = (seconds: number) => new Date(seconds * 1000).toISOString();

/** When the open window ends, for delivery, review or a dispute, in the chain's Unix seconds. */
export function windowEnd({ status, hold, outcome, reviewBy, resolveBy }: Purchase): number | null {
  if (status !== 'escrowed' || !hold || outcome) return null;
  return secondsOf(resolveBy ?? reviewBy ?? hold.deliverBy);
}

const CHECK_GRACE_SECONDS = 120;

/** When an unused window is given up on. Work that came in at the last moment is first given time to be checked. */
export function lapseTime(purchase: Purchase): number | null {
  const end = windowEnd(purchase);
  if (end === null || purchase.method === 'buyer') return end;
  return end + Math.min(CHECK_GRACE_SECONDS, purchase.deliverySeconds);
}

export const isDisputed = (purchase: Purchase) =>
  purchase.resolveBy !== null && windowEnd(purchase) !== null;

/** What a worker must do next, and from when, in the chain's Unix seconds. */
export function nextStep(
  purchase: Purchase,
): { step: 'fund' | 'lapse' | 'pay' | 'claim'; dueAt: number } | null {
  const dueAt = lapseTime(purchase);
  if (dueAt !== null) return { step: 'lapse', dueAt };
  if (purchase.status === 'pending') return { step: 'fund', dueAt: 0 };
  if (purchase.status === 'escrowed') return { step: 'pay', dueAt: 0 };
  return purchase.payout?.deferred.length ? { step: 'claim', dueAt: 0 } : null;
}

/** A buyer that could read checked work before paying for it would have no reason to pay. */
export const buyerMaySeeResult = ({ status, method, payout, escrow }: Purchase) =>
  (status === 'settled' && !payout?.deferred.includes(escrow.terms.seller)) || method === 'buyer';

export const countOf = ({ receipts }: Purchase, type: PurchaseEvent['type']) =>
  receipts.filter((receipt) => receipt.type === type).length;
