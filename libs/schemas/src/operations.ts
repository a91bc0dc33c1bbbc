import { z } from 'zod';
import { address, bytes32, instant, pageQuery } from './common.js';

export const failingWork = z.object({
  kind: z.string(),
  subject: z.string(),
  attempts: z.int(),
  error: z.string(),
  since: instant,
  retryAt: instant.nullable().describe('Null once it waits for the operator.'),
  retryable: z
    .boolean()
    .describe('Whether POST /v1/chain/retry takes it. The rest is retried within a minute.'),
});
export type FailingWork = z.infer<typeof failingWork>;

export const queueStatus = z.object({
  backend: z.enum(['database', 'redis']),
  workers: z.int().describe('Processes that have reported lately. With none, no work is done.'),
  depth: z
    .object({ waiting: z.int(), active: z.int(), delayed: z.int() })
    .nullable()
    .describe('Jobs in the queue. Null if no worker can see it.'),
  owed: z
    .array(z.object({ kind: z.string(), count: z.int() }))
    .describe('Work that the log calls for now, counted up to 5,000 of a kind.'),
  failing: z.array(failingWork).describe('The oldest 200.'),
  views: z.array(
    z.object({ name: z.string(), lag: z.int().describe('Records that it has yet to read.') }),
  ),
});
export type QueueStatus = z.infer<typeof queueStatus>;

const transactionStatus = z.enum(['pending', 'succeeded', 'reverted', 'displaced']);

export const chainTransaction = z.object({
  sender: address,
  nonce: z.int(),
  intent: z.string().describe('What it was sent for.'),
  status: transactionStatus,
  txHash: bytes32.nullable().describe('Null until it is mined.'),
  blockNumber: z.int().nullable(),
  createdAt: instant,
});
export type ChainTransaction = z.infer<typeof chainTransaction>;

export const chainTransactionsQuery = pageQuery.extend({
  wallet: z.enum(['operator', 'relayer']).default('operator'),
  status: transactionStatus.optional(),
});
export type ChainTransactionsQuery = z.infer<typeof chainTransactionsQuery>;

export const reconciliation = z.object({
  ok: z.boolean(),
  purchases: z.int(),
  feedback: z.int(),
  totals: z
    .object({
      paidIn: z.string(),
      toSellers: z.string(),
      toPayers: z.string(),
      held: z.string(),
      inVaults: z.string(),
    })
    .describe('By the chain, in atomic units.'),
  differences: z.array(z.string()).describe('A sentence for each one that lasted.'),
});
export type Reconciliation = z.infer<typeof reconciliation>;
