import { holdKey } from './chain-books.js';
import { compareBooks } from './compare-books.js';

/** A ledger and a chain that agree on one settled purchase and its feedback. */
function agreeing() {
  const given = { tokenId: '0', feedbackIndex: 1, value: 100, feedbackHash: '0xf', txHash: '0xc' };
  const purchase = {
    ...{ id: 'p', status: 'settled', amount: '10', escrow: { vault: '0xv', holdId: '0x1' } },
    ...{ hold: { txHash: '0xa' }, payout: { toSeller: '10', txHash: '0xb' } },
  };
  const hold = { amount: 10n, txHash: '0xa', end: { toSeller: 10n, txHash: '0xb' } };
  const ledger = { purchases: [purchase], feedback: [{ ...given, revokedIn: null }] };
  const chain = {
    holds: new Map([[holdKey('0xv', '0x1'), hold]]),
    feedback: [{ ...given, revoked: false }],
    vaults: [{ vault: '0xv', unreserved: 0n }],
  };
  return { ledger, chain, purchase, hold };
}

it('finds no difference where there is none', () => {
  const { ledger, chain } = agreeing();
  expect(compareBooks(ledger, chain)).toEqual([]);
});

it.each([
  ['the chain has no hold', ({ chain }) => chain.holds.clear()],
  ['opened in 0xa is not in the ledger', ({ ledger }) => ledger.purchases.pop()],
  ['the chain opened a hold', ({ purchase }) => (purchase.hold = null)],
  ['the chain held 9', ({ hold }) => (hold.amount = 9n)],
  ['was opened in 0xd', ({ hold }) => (hold.txHash = '0xd')],
  ['its money is still held', ({ hold }) => delete hold.end],
  ['the chain ended it', ({ purchase }) => (purchase.payout = null)],
  ['paid its seller 0, not 10', ({ hold }) => (hold.end.toSeller = 0n)],
  ['was ended in 0xd', ({ hold }) => (hold.end.txHash = '0xd')],
  ['is not on chain', ({ chain }) => chain.feedback.pop()],
  [
    '2 of token 0 is not in the ledger',
    ({ chain }) => chain.feedback.push({ ...chain.feedback[0], feedbackIndex: 2 }),
  ],
  ['has the feedbackHash 0xd', ({ chain }) => (chain.feedback[0].feedbackHash = '0xd')],
  ['revoked in the ledger only', ({ ledger }) => (ledger.feedback[0].revokedIn = '0xd')],
  ['holds 5 for no purchase', ({ chain }) => (chain.vaults[0].unreserved = 5n)],
])('reports: %s', (difference, spoil) => {
  const books = agreeing();
  spoil(books);
  expect(compareBooks(books.ledger, books.chain)).toEqual([expect.stringContaining(difference)]);
});
