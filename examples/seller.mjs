// Sells sums and products of two whole numbers, and turns any other order down.
//
//   node examples/seller.mjs
import { randomUUID } from 'node:crypto';
import { ApiError, Counterfoil, TRUST_ON_FIRST_USE } from 'counterfoil/sdk';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';

const { env } = process;
const ledger = new Counterfoil({
  url: env.COUNTERFOIL_URL ?? 'http://127.0.0.1:4020',
  // Outside a trial, pin the key.
  verifierKey: env.COUNTERFOIL_VERIFIER_KEY ?? TRUST_ON_FIRST_USE,
});

// A throwaway wallet. A real seller names one whose key it keeps.
const wallet = privateKeyToAccount(generatePrivateKey()).address;
const registered = await ledger.registerAgent({ name: `seller ${randomUUID()}`, wallet });
const seller = ledger.as(registered.data);

const listing = await seller.offerService({
  name: 'Sums and products',
  type: 'arithmetic',
  price: '10000',
  acceptance: { method: 'arithmetic' },
});
console.log(`Selling ${listing.data.id}.`);

async function serve(purchaseId) {
  const { payload } = await seller.purchase(purchaseId);
  const [, a, sign, b] = /^(\d{1,100}) ?([+*]) ?(\d{1,100})$/.exec(payload.expression) ?? [];
  if (!sign) return seller.declinePurchase(purchaseId, { reason: 'Only a + b or a * b.' });
  const answer = sign === '+' ? BigInt(a) + BigInt(b) : BigInt(a) * BigInt(b);
  return seller.deliverResult(purchaseId, { result: { text: `${a} ${sign} ${b} = ${answer}` } });
}

// From the listing on, so that no order is missed.
const paidOrders = seller.events({
  from: listing.receipt.index,
  types: ['purchase.escrowed'],
  agentId: seller.agentId,
});
for await (const { facts } of paidOrders) {
  try {
    const { data } = await serve(facts.purchaseId);
    console.log(`Purchase ${data.id}: ${data.outcome}.`);
  } catch (error) {
    // One order that was cancelled or ran out of time must not close the shop.
    if (!(error instanceof ApiError)) throw error;
    console.error(error.message);
  }
}
