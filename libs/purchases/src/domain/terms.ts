import type { Hex } from 'viem';
import type { PurchaseView } from '#schemas';

export { decisionSeconds, DISPUTE_SECONDS, reviewSecondsOf, termsOf } from '#deal';

/** How long an order's payment may wait to be sent. */
export const PAYMENT_SECONDS = 3600;

/** No window ends closer than this to the on-chain deadline, when a payout might not land. */
export const SETTLEMENT_MARGIN_SECONDS = 3600;

/** What the escrow calls a purchase. */
export const holdIdOf = (purchaseId: string): Hex =>
  `0x${purchaseId.replaceAll('-', '').padStart(64, '0')}`;

export const purchaseIdOf = (holdId: string): string =>
  holdId.slice(-32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** A purchase's hold, as the escrow is asked about it. */
export const placeOf = ({ escrow }: Pick<PurchaseView, 'escrow'>) => ({
  terms: escrow.terms,
  id: escrow.holdId,
});
