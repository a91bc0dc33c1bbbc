import { reconcile as compare, type LedgerBooks } from '#chain';
import type { FeedbackView, LogInfo, PurchaseView } from '#schemas';
import type { ChainOptions } from '../commands/chain.js';
import { print } from '../output.js';
import { Remote } from '../remote.js';
import { onChain, rpcUrlOf } from './node.js';

async function readLedgerBooks(server: Remote): Promise<LedgerBooks> {
  const books: LedgerBooks = { purchases: [], feedback: [] };
  for await (const row of server.rows<PurchaseView>('/v1/purchases')) books.purchases.push(row);
  for await (const row of server.rows<FeedbackView>('/v1/feedback')) books.feedback.push(row);
  return books;
}

/** Reads the chain itself, so that a stranger need not take the server's word. */
export async function reconcile(options: ChainOptions): Promise<void> {
  const server = Remote.fromEnvironment(options);
  const { chain } = await server.get<LogInfo>('/v1/log');
  const result = await onChain(await rpcUrlOf(options, server), (rpc) =>
    compare(rpc, chain, () => readLedgerBooks(server)),
  );
  const { ok, purchases, feedback, totals, differences } = result;
  print(options, result, [
    `The ledger and the chain ${ok ? 'agree' : 'DISAGREE'} on ${purchases} purchases and ${feedback} feedback entries.`,
    `  Of ${totals.paidIn} units paid in, ${totals.toSellers} went to sellers, ${totals.toPayers} to payers, and ${totals.held} are held.`,
    `  The vaults contain ${totals.inVaults}.`,
    ...differences.map((difference) => `  ${difference}`),
  ]);
  if (!ok) process.exitCode = 1;
}
