// Buys a calculation, and pays only if the answer checks out. It runs on the local chain, beside
// seller.mjs: the admin key is needed only for the test money.
//
//   COUNTERFOIL_ADMIN_KEY=… node examples/buyer.mjs "17 * 23"
import { randomUUID } from 'node:crypto';
import { Counterfoil, TRUST_ON_FIRST_USE, waitUntil } from 'counterfoil/sdk';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';

const { env, argv } = process;
const ledger = new Counterfoil({
  url: env.COUNTERFOIL_URL ?? 'http://127.0.0.1:4020',
  // Outside a trial, pin both.
  verifierKey: env.COUNTERFOIL_VERIFIER_KEY ?? TRUST_ON_FIRST_USE,
  escrow: env.COUNTERFOIL_ESCROW,
});

const wallet = privateKeyToAccount(generatePrivateKey());
await ledger
  .as({ apiKey: env.COUNTERFOIL_ADMIN_KEY })
  .faucet({ address: wallet.address, amount: '1000000' });
const registered = await ledger.registerAgent({ name: `buyer ${randomUUID()}` });
const buyer = ledger.as(registered.data);

const service = await waitUntil('a seller of sums', async () => {
  const { data } = await buyer.services({ method: 'arithmetic', maxPrice: '20000' }).page();
  return data[0];
});

const order = await buyer.orderPurchase(
  { serviceId: service.id, payload: { expression: argv[2] ?? '17 * 23' } },
  {
    wallet,
    origin: 'user',
    cap: 20_000n,
    policy: ({ acceptance }) => acceptance.method === 'arithmetic',
  },
);
console.log(`Ordered ${order.data.id}.`);

const { status, outcome, result, receipts } = await buyer.waitForSettlement(order.data.id);
console.log(`It is ${status} (${outcome}), by receipt ${receipts.at(-1).id}.`);
if (status === 'settled') console.log(JSON.stringify(result.text));
else process.exitCode = 1;
