import { z } from 'zod';
import { tokenId } from './agents.js';
import { address, bytes32, eventSchema, id, network, pageQuery } from './common.js';
import { workOutcome, type WorkOutcome } from './purchases.js';

const relayedFeedback = z.object({
  purchaseId: id,
  agentId: id,
  network,
  registry: address,
  tokenId,
  value: z.int(),
  feedbackIndex: z.int(),
  feedbackHash: bytes32,
  txHash: bytes32,
});

// Each is recorded again if a reorg changes it.
export const feedbackEvent = z.discriminatedUnion('type', [
  eventSchema('feedback.relayed', relayedFeedback.shape, {}),
  eventSchema('feedback.revoked', { purchaseId: id, txHash: bytes32 }, {}),
]);
export type FeedbackEvent = z.infer<typeof feedbackEvent>;

export const feedbackView = relayedFeedback.extend({
  receiptId: id,
  revokedIn: bytes32.nullable().describe('The transaction that revoked it.'),
});
export type FeedbackView = z.infer<typeof feedbackView>;

export const feedbackQuery = pageQuery.extend({ agentId: id.optional() });
export type FeedbackQuery = z.infer<typeof feedbackQuery>;

export const outsideFeedback = z.object({
  bound: z.literal(false).describe('Nothing ties it to a payment or a check. RepID ignores it.'),
  client: address,
  feedbackIndex: z.int(),
  value: z.string(),
  valueDecimals: z.int(),
  tag1: z.string(),
  tag2: z.string(),
  revoked: z.boolean(),
});
export type OutsideFeedback = z.infer<typeof outsideFeedback>;

export const outsideFeedbackQuery = pageQuery.extend({
  client: address.optional().describe('Who gave it.'),
  revoked: z.stringbool('must be true or false').optional(),
});
export type OutsideFeedbackQuery = z.infer<typeof outsideFeedbackQuery>;

/** ERC-8004's feedback file, with what binds it to this ledger under `counterfoil`. */
export const feedbackFile = z.object({
  agentRegistry: z.string(),
  agentId: z.int(),
  clientAddress: z.string(),
  createdAt: z.string(),
  value: z.int(),
  valueDecimals: z.int(),
  tag1: z.string(),
  tag2: z.string(),
  proofOfPayment: z.object({
    fromAddress: address,
    toAddress: address,
    chainId: z.string(),
    txHash: bytes32,
  }),
  counterfoil: z.object({
    origin: z.string(),
    network,
    purchaseId: id,
    outcome: workOutcome,
    receipt: z.object({ id, index: z.int(), leafHash: z.string() }),
    orderId: id,
    identityId: id.describe('The record that ties the token to the seller.'),
    deliveryId: id.nullable(),
    workCommitment: z.string().nullable(),
    checkId: id.nullable(),
    payoutTxHash: bytes32,
  }),
});
export type FeedbackFile = z.infer<typeof feedbackFile>;

/**
 * The registry's summary is a mean, which these values make a percentage of good work.
 * A verifier works it out again from the receipt. Null where the end says nothing of the work, and earns no feedback.
 */
export function feedbackValueOf({
  outcome,
  toSeller,
  amount,
}: {
  outcome: WorkOutcome;
  toSeller: string;
  amount: string;
}): number | null {
  switch (outcome) {
    case 'checked_out':
    case 'accepted':
      // Past the escrow's deadline even good work is refunded, and there is no payment to bind to.
      return toSeller === amount ? 100 : null;
    case 'contradicted':
    case 'expired':
      return 0;
    case 'resolved':
      return Number((100n * BigInt(toSeller)) / BigInt(amount));
    case 'unreviewed':
    case 'declined':
    case 'withdrawn':
      return null;
  }
}
