import { canonicalJson, sha256Hex } from '#proof';
import type { ServiceAcceptance } from '#schemas';
import type { Address, Hex } from './hex.js';

export interface EscrowTerms {
  payer: Address;
  seller: Address;
  serviceHash: Hex;
  holdSeconds: number;
}

/** How long the operator has to resolve a dispute. */
export const DISPUTE_SECONDS = 3 * 24 * 3600;

/** How long after the last window the server may be down and the seller still be paid. */
const SETTLEMENT_GRACE_SECONDS = 24 * 3600;

interface Windows {
  deliverySeconds: number;
  reviewSeconds?: number;
}

/** The longest that a purchase can stay undecided once it is in escrow. */
export const decisionSeconds = ({ deliverySeconds, reviewSeconds }: Windows) =>
  deliverySeconds + (reviewSeconds === undefined ? 0 : reviewSeconds + DISPUTE_SECONDS);

export const reviewSecondsOf = (acceptance: ServiceAcceptance) =>
  acceptance.method === 'buyer' ? acceptance.reviewSeconds : undefined;

export interface Deal {
  serviceId: string;
  acceptance: ServiceAcceptance;
  deliverySeconds: number;
  buyerId: string;
  payer: Address;
  seller: Address;
}

/**
 * The terms fix the address to pay, so signing a payment commits the buyer to them. They name the
 * buyer, so another agent that claims the same wallet cannot present this buyer's payment.
 */
export function termsOf({
  serviceId,
  acceptance,
  deliverySeconds,
  buyerId,
  payer,
  seller,
}: Deal): EscrowTerms {
  const windows = { deliverySeconds, reviewSeconds: reviewSecondsOf(acceptance) };
  return {
    payer,
    seller,
    serviceHash: `0x${sha256Hex(canonicalJson({ serviceId, acceptance, buyerId }))}`,
    holdSeconds: decisionSeconds(windows) + SETTLEMENT_GRACE_SECONDS,
  };
}
