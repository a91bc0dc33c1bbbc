import { z } from 'zod';
import {
  address,
  amount,
  bytes32,
  eventSchema,
  id,
  instant,
  jsonObject,
  network,
  pageQuery,
  text,
} from './common.js';
import { acceptanceMethod, serviceAcceptance } from './services.js';
import { verdict } from './verdicts.js';

export const purchaseRequest = z.strictObject({
  serviceId: id,
  payload: jsonObject.describe("What is ordered. The service's acceptance check reads it."),
  payer: address.optional().describe("The wallet that pays, if not the buyer's registered one."),
});
export type PurchaseRequest = z.infer<typeof purchaseRequest>;

export const deliveryRequest = z.strictObject({ result: jsonObject });
export type DeliveryRequest = z.infer<typeof deliveryRequest>;

const units = z
  .string()
  .regex(/^(0|[1-9]\d{0,77})$/, 'must be a string of digits, in atomic units');
const explanation = {
  reason: text(10_000).optional().describe('For the parties and the operator.'),
};

export const explainedRequest = z.strictObject(explanation);
export type ExplainedRequest = z.infer<typeof explainedRequest>;

export const resolutionRequest = explainedRequest.extend({
  toSeller: units.describe("The seller's share. The rest goes back to the payer."),
});
export type ResolutionRequest = z.infer<typeof resolutionRequest>;

export const purchaseStatus = z.enum(['pending', 'escrowed', 'settled', 'refunded', 'cancelled']);
export type PurchaseStatus = z.infer<typeof purchaseStatus>;

/** What became of the work. */
export const workOutcome = z.enum([
  'checked_out', // the acceptance check supported the delivery
  'contradicted', // the acceptance check contradicted it
  'expired', // the seller neither declined nor delivered anything checkable in time
  'accepted', // the buyer accepted it
  'unreviewed', // the buyer let the review window pass
  'resolved', // the operator decided a dispute; toSeller gives the split
  'declined', // the seller turned the order down
  'withdrawn', // it was called off, or reclaimed, through no fault of the seller's
]);
export type WorkOutcome = z.infer<typeof workOutcome>;

/** With these a buyer can call `reclaim` or `sweep` on the escrow without this server. */
const escrowTerms = z.strictObject({
  payer: address,
  seller: address,
  serviceHash: bytes32,
  holdSeconds: z.int(),
});

const parties = { purchaseId: id, buyerId: id, sellerId: id, amount };
/** Where a payment is held, and on what terms. A 402 carries it too. */
export const escrowPlace = z.object({
  network,
  escrow: address,
  vault: address,
  terms: escrowTerms,
});
export type EscrowPlace = z.infer<typeof escrowPlace>;

const escrowFacts = { ...escrowPlace.shape, holdId: bytes32 };
const dealFacts = {
  sellerWalletProven: z
    .boolean()
    .describe('If false, terms.seller is only where the seller asked to be paid.'),
  serviceId: id,
  method: acceptanceMethod,
  deliverySeconds: z.int(),
  reviewSeconds: z.int().optional().describe('Only where the buyer judges the work.'),
  payBy: instant.describe('If the payment has not been sent by then, the order is cancelled.'),
};
const orderFacts = { ...parties, ...dealFacts, ...escrowFacts };
const holdFacts = {
  txHash: bytes32,
  fundingTxHash: bytes32,
  deliverBy: instant,
  reclaimableAt: instant,
};
const payoutFacts = {
  toSeller: units,
  txHash: bytes32,
  deferred: z.array(address).describe('Payees that the token refused. The escrow still owes them.'),
};
const endFacts = {
  ...parties,
  outcome: workOutcome,
  award: units.describe('What the outcome gave the seller. Past the deadline, toSeller is less.'),
  checkId: id.nullable(),
  ...payoutFacts,
};
const errorCode = z.string().regex(/^[a-z_]+$/);

export const purchaseEvent = z.discriminatedUnion('type', [
  eventSchema('purchase.ordered', orderFacts, {
    payload: jsonObject,
    acceptance: serviceAcceptance,
  }),
  eventSchema('purchase.escrowed', { purchaseId: id, ...holdFacts }, {}),
  eventSchema('purchase.cancelled', { purchaseId: id, reason: errorCode }, {}),
  eventSchema(
    'purchase.delivered',
    { purchaseId: id, checkId: id, verdict, outage: z.boolean() },
    { result: jsonObject },
  ),
  eventSchema('purchase.submitted', { purchaseId: id, reviewBy: instant }, { result: jsonObject }),
  eventSchema('purchase.accepted', { purchaseId: id }, {}),
  eventSchema('purchase.unreviewed', { purchaseId: id }, {}),
  eventSchema('purchase.disputed', { purchaseId: id, resolveBy: instant }, explanation),
  eventSchema('purchase.resolved', { purchaseId: id, toSeller: units }, explanation),
  eventSchema('purchase.declined', { purchaseId: id }, explanation),
  eventSchema('purchase.withdrawn', { purchaseId: id }, explanation),
  eventSchema('purchase.expired', { purchaseId: id }, {}),
  eventSchema('purchase.settled', endFacts, {}),
  eventSchema('purchase.refunded', endFacts, {}),
  // The operator's later finding that the outcome was wrong. It moves no money.
  eventSchema(
    'purchase.overturned',
    {
      ...parties,
      outcome: workOutcome,
      award: endFacts.award,
      toSeller: endFacts.toSeller,
      endedAt: instant,
    },
    explanation,
  ),
  // A deferred payout has been made: by this transaction or, with none, by someone else's.
  eventSchema(
    'purchase.claimed',
    { purchaseId: id, party: address, txHash: bytes32.nullable() },
    {},
  ),
  // Money that reached the vault outside any purchase has gone back to the payer.
  eventSchema('purchase.swept', { purchaseId: id, amount: units, txHash: bytes32 }, {}),
  // What the chain says after a reorg. With no hold, the payment never happened.
  eventSchema(
    'purchase.corrected',
    {
      purchaseId: id,
      hold: z.strictObject(holdFacts).nullable(),
      payout: z.strictObject(payoutFacts).nullable(),
    },
    {},
  ),
]);
export type PurchaseEvent = z.infer<typeof purchaseEvent>;

export const purchaseView = z.object({
  id,
  status: purchaseStatus,
  buyerId: id,
  sellerId: id,
  amount,
  ...dealFacts,
  orderedAt: instant,
  escrow: z.object(escrowFacts),
  hold: z.object(holdFacts).nullable(),
  check: z
    .object({ id, verdict, outage: z.boolean() })
    .nullable()
    .describe('The check of the latest delivery.'),
  reviewBy: instant.nullable().describe('Set once work is delivered for the buyer to judge.'),
  resolveBy: instant.nullable().describe('Set once the buyer disputes it.'),
  outcome: workOutcome.nullable(),
  award: units.nullable().describe('What the outcome gives the seller.'),
  endedAt: instant.nullable(),
  overturned: z.boolean(),
  payout: z.object(payoutFacts).nullable(),
  cancelledBecause: errorCode.nullable(),
  receipts: z.array(z.object({ id, type: z.string() })),
  payload: jsonObject.optional().describe('For the parties and the operator.'),
  result: jsonObject.optional().describe('A buyer gets checked work once the seller is paid.'),
});
export type PurchaseView = z.infer<typeof purchaseView>;

export const purchasesQuery = pageQuery.extend({
  buyerId: id.optional(),
  sellerId: id.optional(),
  serviceId: id.optional(),
  status: purchaseStatus.optional(),
  disputed: z.stringbool().optional().describe('Whether a dispute awaits the operator.'),
});
export type PurchasesQuery = z.infer<typeof purchasesQuery>;

const work = {
  kind: z.enum(['purchase', 'identity', 'feedback', 'outside-feedback', 'sweep', 'reorg']),
  subject: z.string().regex(/^[0-9a-zA-Z-]{1,80}$/, 'must be the subject of stuck work'),
};

export const retryRequest = z.strictObject(work);
export type RetryRequest = z.infer<typeof retryRequest>;

export const workEvent = eventSchema('work.retried', work, {});
export type WorkEvent = z.infer<typeof workEvent>;

const gasWallet = z.object({
  address,
  balance: units.describe('In wei.'),
  unconfirmed: z.int().describe('Transactions that are signed and not yet confirmed.'),
});

export const chainStatus = z.object({
  wallets: z
    .object({ operator: gasWallet, relayer: gasWallet })
    .nullable()
    .describe('Null while the node does not answer.'),
  gasBudget: z.object({ limit: z.int(), used: z.int() }),
  stuck: z
    .array(
      z.object({
        kind: z.string(),
        subject: z.string(),
        attempts: z.int(),
        error: z.string(),
        since: instant,
        retryAt: instant.nullable().describe('Null once it waits for the operator.'),
      }),
    )
    .describe('The oldest 200.'),
});
export type ChainStatus = z.infer<typeof chainStatus>;
