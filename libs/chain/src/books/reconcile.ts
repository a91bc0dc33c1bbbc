import { setTimeout as sleep } from 'node:timers/promises';
import type { LogInfo, Reconciliation } from '#schemas';
import type { Rpc } from '../rpc.js';
import { readChainBooks } from './chain-books.js';
import { compareBooks, totalsOf, type LedgerBooks } from './compare-books.js';

/** Long enough for a transaction that is mined to be confirmed and recorded. */
const RECORDING_MS = { local: 2000, 'base-sepolia': 15_000 };

export async function reconcile(
  rpc: Rpc,
  chain: Pick<LogInfo['chain'], 'network' | 'escrow' | 'relayer'>,
  readLedger: () => Promise<LedgerBooks>,
): Promise<Reconciliation> {
  async function look(): Promise<Omit<Reconciliation, 'ok'>> {
    const ledger = await readLedger();
    const books = await readChainBooks(rpc, chain);
    const totals = Object.entries(totalsOf(books)).map(([name, sum]) => [name, String(sum)]);
    return {
      purchases: ledger.purchases.length,
      feedback: ledger.feedback.length,
      totals: Object.fromEntries(totals) as Reconciliation['totals'],
      differences: compareBooks(ledger, books),
    };
  }

  const first = await look();
  if (first.differences.length === 0) return { ok: true, ...first };
  // A busy server is always a little behind its chain. What counts is a difference that lasts.
  await sleep(RECORDING_MS[chain.network]);
  const [second, earlier] = [await look(), new Set(first.differences)];
  const differences = second.differences.filter((each) => earlier.has(each));
  return { ok: differences.length === 0, ...second, differences };
}
