import { randomUUID } from 'node:crypto';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { Counterfoil } from '#sdk';
import { ADMIN_KEY, type Node } from '../../support/deployment.js';

export const SUM = { method: 'arithmetic', text: '17 * 23 = 391' } as const;
export const PAYLOAD = { expression: '17 * 23' };

/** The operator, a stranger, and a funded buyer and a seller of sums, each with its own client. */
export async function gather(server: Node) {
  const { verifierKey, chain } = await server.stranger.read('/v1/log');
  const pins = { url: server.url, verifierKey, escrow: chain.escrow, backoffMs: 1 };
  const stranger = new Counterfoil(pins);
  const admin = stranger.as({ apiKey: ADMIN_KEY });

  async function register(name = `agent ${randomUUID()}`) {
    const privateKey = generatePrivateKey();
    const wallet = privateKeyToAccount(privateKey);
    const { data } = await stranger.registerAgent({ name, wallet: wallet.address });
    const through = (url: string, options = {}) =>
      new Counterfoil({ ...pins, url, ...options }).as(data);
    return Object.assign(stranger.as(data), data, { name, wallet, privateKey, through });
  }

  const [buyer, seller] = [await register(), await register()];
  await admin.faucet({ address: buyer.wallet.address, amount: '1000000' });
  const offer = async (changes = {}) => {
    const listing = { name: 'Sums', type: 'sums', price: '10000', ...changes };
    return (await seller.offerService({ acceptance: { method: 'arithmetic' }, ...listing })).data;
  };
  const service = await offer();
  const order = { serviceId: service.id, payload: PAYLOAD };
  const payment = {
    wallet: buyer.wallet,
    origin: 'program',
    cap: 10_000n,
    policy: () => true,
  } as const;

  async function escrowed(changes = {}) {
    const { data } = await buyer.orderPurchase({ ...order, ...changes }, payment);
    return buyer.waitForPurchase(data.id, ({ status }) => status === 'escrowed');
  }
  async function trade(text = SUM.text as string) {
    const { id } = await escrowed();
    await seller.deliverResult(id, { result: { text } });
    return buyer.waitForSettlement(id);
  }
  const parties = { stranger, admin, buyer, seller };
  return { ...parties, pins, register, offer, service, order, payment, escrowed, trade };
}

export type Parties = Awaited<ReturnType<typeof gather>>;

export async function collect<Row>(rows: AsyncIterable<Row>, most = Infinity): Promise<Row[]> {
  const all = [];
  for await (const row of rows) if (all.push(row) === most) break;
  return all;
}
