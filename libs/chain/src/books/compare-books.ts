import type { FeedbackView, PurchaseView } from '#schemas';
import { holdKey, type ChainBooks, type Given, type Hold } from './chain-books.js';

export interface LedgerBooks {
  purchases: PurchaseView[];
  feedback: FeedbackView[];
}

function purchaseDifference(
  { status, amount, hold, payout }: PurchaseView,
  found: Hold | undefined,
): string | null {
  if (!found) return hold && `is ${status}, but the chain has no hold for it`;
  if (!hold) return `is ${status}, but the chain opened a hold in ${found.txHash}`;
  if (found.amount !== BigInt(amount))
    return `is for ${amount}, but the chain held ${found.amount}`;
  if (found.txHash !== hold.txHash) return `was opened in ${found.txHash}, not ${hold.txHash}`;
  const { end } = found;
  if (!end) return payout && `is ${status}, but its money is still held`;
  if (!payout) return `is ${status}, but the chain ended it in ${end.txHash}`;
  if (end.toSeller !== BigInt(payout.toSeller))
    return `paid its seller ${end.toSeller}, not ${payout.toSeller}`;
  return end.txHash === payout.txHash ? null : `was ended in ${end.txHash}, not ${payout.txHash}`;
}

function feedbackDifference(recorded: FeedbackView, found: Given | undefined): string | null {
  if (!found) return 'is not on chain';
  for (const field of ['feedbackHash', 'value', 'txHash'] as const)
    if (found[field] !== recorded[field])
      return `has the ${field} ${found[field]}, not ${recorded[field]}`;
  if (found.revoked === (recorded.revokedIn !== null)) return null;
  return found.revoked ? 'is revoked on chain only' : 'is revoked in the ledger only';
}

const nameOf = ({ tokenId, feedbackIndex }: Pick<Given, 'tokenId' | 'feedbackIndex'>) =>
  `Feedback ${feedbackIndex} of token ${tokenId}`;

/** One sentence for each thing on which the ledger and the chain disagree. */
export function compareBooks(ledger: LedgerBooks, chain: ChainBooks): string[] {
  const differences: string[] = [];
  const note = (subject: string, difference: string | null) =>
    difference && differences.push(`${subject} ${difference}.`);

  const holds = new Map(chain.holds);
  for (const purchase of ledger.purchases) {
    const key = holdKey(purchase.escrow.vault, purchase.escrow.holdId);
    note(`Purchase ${purchase.id}`, purchaseDifference(purchase, holds.get(key)));
    holds.delete(key);
  }
  for (const { txHash } of holds.values())
    note(`The hold opened in ${txHash}`, 'is not in the ledger');

  const given = new Map(chain.feedback.map((entry) => [nameOf(entry), entry]));
  for (const recorded of ledger.feedback) {
    const name = nameOf(recorded);
    note(name, feedbackDifference(recorded, given.get(name)));
    given.delete(name);
  }
  for (const name of given.keys()) note(name, 'is not in the ledger');

  for (const { vault, unreserved } of chain.vaults)
    if (unreserved > 0n)
      note(`Vault ${vault}`, `holds ${unreserved} for no purchase, which its payer can sweep`);
  return differences;
}

/** Every unit that entered escrow, by where it is now. */
export function totalsOf({ holds, vaults }: ChainBooks) {
  const totals = { paidIn: 0n, toSellers: 0n, toPayers: 0n, held: 0n, inVaults: 0n };
  for (const { amount, end } of holds.values()) {
    totals.paidIn += amount;
    totals.toSellers += end?.toSeller ?? 0n;
    totals.toPayers += end ? amount - end.toSeller : 0n;
    totals.held += end ? 0n : amount;
  }
  for (const { balance } of vaults) totals.inVaults += balance;
  return totals;
}
