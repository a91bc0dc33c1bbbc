import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { runCli } from '../support/cli.js';
import { createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { ALLOWANCE, expectRecordsToFitTheirSchemas, openMarket, PRICE } from '../support/market.js';
import { startNetwork, type Network } from './support/network.js';
import { buySigned, signOrder } from './support/paying.js';

let network: Network;
let deployment: Deployment;
let server: Node;

beforeAll(async () => {
  network = await startNetwork();
  deployment = await createDeployment({
    ...network.settingsFor('server'),
    PUBLIC_URL: 'https://ledger.example',
  });
});
afterEach(() => {
  network.heal();
  network.blockMs = 100;
});
afterAll(async () => {
  await deployment.remove();
  await network.stop();
});

async function cli(args: string[], settings = {}) {
  const { code, stdout } = await runCli([...args, '--json'], {
    ...deployment.settings,
    URL: server?.url ?? network.urlFor('none'),
    ...settings,
  });
  return { code, ...JSON.parse(stdout) };
}
const failing = ({ findings }) => findings.filter(({ ok }) => !ok).map(({ name }) => name);
const newMarket = (options = {}) => openMarket(server, { ...options, outsider: network.outsider });
const purchaseOf = ({ id }) => server.stranger.read(`/v1/purchases/${id}`);
const totals = async () => (await server.stranger.read('/v1/stats')).totals;
const sentByOperator = () =>
  network.outsider.client.getTransactionCount({ address: network.operator });

describe('preparing a network', () => {
  it('names the wallets to fund, deploys one escrow, and then finds all well', async () => {
    const unready = await cli(['chain', 'doctor'], { PUBLIC_URL: '' });
    expect([unready.code, failing(unready)]).toEqual([1, ['operator', 'relayer', 'links']]);
    await network.giveGas();
    const { code, escrow } = await cli(['chain', 'deploy']);
    server = await deployment.start();
    expect([code, await sentByOperator()]).toEqual([0, 1]);
    expect((await server.admin.read('/v1/log')).chain).toMatchObject({
      network: 'base-sepolia',
      escrow,
    });
    const ready = await cli(['chain', 'doctor']);
    expect([ready.code, failing(ready), ready.serverRunning]).toEqual([0, [], true]);
  }, 180_000);

  it('has a minimum price without being told', async () => {
    await expect(newMarket({ listing: { price: '999' } })).rejects.toThrow('minimum of 1000');
  });
});

describe('what cannot be changed on chain', () => {
  it('waits for finality: a token for its mint, and feedback for its payout, unless that is overturned first', async () => {
    const { client } = network.outsider;
    const genesis = await network.outsider.call('eth_getBlockByNumber', '0x0', false);
    network.fault = ({ params }, pass) =>
      params[0] === 'finalized' ? Promise.resolve({ result: genesis }) : pass();
    const market = await newMarket({ minted: true });
    const { seller } = market;
    const [path, wallet] = [`/v1/agents/${seller.id}`, seller.wallet.address];
    const challenge = await seller.read(`${path}/challenge?wallet=${wallet}`);
    await seller.write(`${path}/wallet`, {
      wallet,
      signature: await seller.wallet.signMessage(challenge),
    });
    const overturned = await market.trade('17 * 23 = 400', 'refunded');
    await server.admin.write(`/v1/purchases/${overturned.id}/overturn`);
    const { id, payout } = await market.trade('17 * 23 = 391', 'settled');
    expect((await seller.read(path)).identity).toMatchObject({
      status: 'MINTED',
      owner: network.operator,
    });

    network.heal();
    network.blockMs = 30;
    const blockOf = async (hash) => (await client.getTransactionReceipt({ hash })).blockNumber;
    const { txHash } = await eventually(() => seller.read(`/v1/purchases/${id}/feedback`), 60_000);
    expect((await blockOf(txHash)) - (await blockOf(payout.txHash))).toBeGreaterThan(64n);
    expect(await client.getTransactionCount({ address: network.relayer })).toBe(1);
    await eventually(async () => expect((await seller.read(path)).identity.owner).toBe(wallet));
  }, 120_000);
});

describe('a chain that is slow', () => {
  it('gets a 202, never a 402, and one transaction across a lost reply and a crash (x402#1062, facilitator#73)', async () => {
    const market = await newMarket();
    const [{ send }, before] = [await signOrder(market), await sentByOperator()];
    const signed = new Set();
    await network.pause();
    network.fault = async ({ method, params }, pass) => {
      const answer = await pass();
      if (method !== 'eth_sendRawTransaction') return answer;
      signed.add(params[0]);
      return 502;
    };
    const { status, body } = await send();
    expect([status, body.data.status]).toEqual([202, 'pending']);

    await eventually(() => expect(signed.size).toBe(1));
    await server.restart('SIGKILL');
    network.blockMs = 100;
    await market.reaches(body.data.id, 'escrowed');
    expect((await send()).body.data).toMatchObject({ id: body.data.id, status: 'escrowed' });
    expect([signed.size, await sentByOperator()]).toEqual([1, before + 1]);
    expect((await market.balances()).buyer).toBe(ALLOWANCE - PRICE);
  }, 120_000);
});

describe('an empty gas wallet', () => {
  it('takes no new order, shows the payout that waits, and makes it once it is filled', async () => {
    const market = await newMarket();
    const { id } = await buySigned(market);
    await network.outsider.client.setBalance({ address: network.operator, value: 0n });
    expect((await market.buy()).body).toMatchObject({ status: 503, code: 'out_of_gas' });
    await market.deliver(id, '17 * 23 = 391');
    await eventually(async () =>
      expect((await server.admin.read('/v1/chain')).stuck).toMatchObject([
        { subject: id, error: expect.stringContaining(network.operator) },
      ]),
    );
    await network.giveGas();
    await market.reaches(id, 'settled');
  });
});

describe('a reorg past the confirmation depth', () => {
  it('brings back what can be, and corrects the ledger for a payment that was cancelled meanwhile', async () => {
    const { outsider } = network;
    const [kept, lost] = [await newMarket(), await newMarket({ minted: true })];
    await eventually(async () =>
      expect((await lost.seller.read(`/v1/agents/${lost.seller.id}`)).identity.status).toBe(
        'MINTED',
      ),
    );
    await network.pause();
    const fork = await outsider.call('evm_snapshot');
    network.blockMs = 300;
    const before = await totals();
    const [payment, paidOut] = [await signOrder(lost), await signOrder(lost)];
    const [survivor, { body }, undone] = await Promise.all([
      kept.trade('17 * 23 = 391', 'settled'),
      payment.send(),
      paidOut.send().then(async ({ body: { data } }) => {
        await lost.reaches(data.id, 'escrowed');
        await lost.deliver(data.id, '17 * 23 = 391');
        return lost.reaches(data.id, 'settled');
      }),
    ]);
    const withPayouts = (count: number) => ({
      purchases: before.purchases + 3,
      settled: before.settled + count,
      refunded: before.refunded,
      volume: String(BigInt(before.volume) + BigInt(count) * PRICE),
    });
    expect(await totals()).toMatchObject(withPayouts(2));
    const victim = await lost.reaches(body.data.id, 'escrowed');

    network.fault = (call, pass) =>
      call.method === 'eth_sendRawTransaction' ? Promise.resolve(503) : pass();
    await network.pause();
    await outsider.call('evm_revert', fork);
    await outsider.call('anvil_dropAllTransactions');
    network.blockMs = 100;
    for (const { signed } of [payment, paidOut]) await outsider.cancel(lost.buyer.wallet, signed);
    expect((await kept.balances()).seller).toBe(0n);
    network.heal();

    expect((await lost.reaches(victim.id, 'cancelled')).cancelledBecause).toBe('payment_reorged');
    expect((await lost.deliver(victim.id, '17 * 23 = 391')).body.code).toBe('not_escrowed');
    await eventually(async () => expect((await kept.balances()).seller).toBe(PRICE));
    expect((await purchaseOf(survivor)).payout).toEqual(survivor.payout);
    expect((await lost.balances()).buyer).toBe(ALLOWANCE);
    await lost.reaches(undone.id, 'cancelled');
    expect(await totals()).toMatchObject(withPayouts(1));
  }, 120_000);
});

describe('settlement', () => {
  const count = 20;

  it('puts every decided purchase in the pool without waiting for a block', async () => {
    const market = await newMarket({ listing: { price: '1000' } });
    const purchases = await Promise.all(Array.from({ length: count }, () => buySigned(market)));
    for (const { id } of purchases) await market.reaches(id, 'escrowed');
    await network.pause();
    await Promise.all(purchases.map(({ id }) => market.deliver(id, '17 * 23 = 391')));
    await eventually(async () => expect(await network.pooled()).toBeGreaterThanOrEqual(count));
    await network.mine(3);
    expect((await market.balances()).seller).toBe(1000n * BigInt(count));
    network.blockMs = 100;
    for (const { id } of purchases) await market.reaches(id, 'settled');
  }, 300_000);
});

describe('with the server gone', () => {
  it('a buyer takes back a hold and a stray payment, and the server agrees when it returns', async () => {
    const { outsider } = network;
    const key = generatePrivateKey();
    const market = await newMarket();
    const wallet = (market.buyer.wallet = privateKeyToAccount(key));
    market.order.payer = wallet.address;
    await outsider.giveGas(wallet.address);
    await outsider.usdc('mint', wallet.address, ALLOWANCE);
    const [paid, strayed] = [await signOrder(market), await signOrder(market)];
    const { body } = await paid.send();
    await market.reaches(body.data.id, 'escrowed');
    await expectRecordsToFitTheirSchemas(server);
    await server.stop();

    const reclaim = (saved) => {
      const file = join(deployment.dataDir, 'saved.json');
      writeFileSync(file, `\ufeff${JSON.stringify(saved, null, 2).replaceAll('\n', '\r\n')}`);
      return cli(['reclaim', file], { WALLET_KEY: key });
    };
    for (const saved of [body, body.receipt])
      expect(await reclaim(saved)).toMatchObject({
        code: 1,
        error: expect.stringContaining('held until'),
      });
    await outsider.frontRun(strayed.signed);
    expect(await reclaim(strayed.quote)).toMatchObject({ code: 0, amount: String(PRICE) });
    await outsider.call('evm_increaseTime', body.data.escrow.terms.holdSeconds);
    // A 402 names no hold, so this one has to be found on the chain.
    const { transactions } = await reclaim(paid.quote);
    expect((await market.balances()).buyer).toBe(ALLOWANCE);

    await server.start();
    expect((await market.reaches(body.data.id, 'refunded')).payout.txHash).toBe(transactions[0]);
    await eventually(async () =>
      expect(await server.admin.read('/v1/purchases?status=escrowed')).toEqual([]),
    );
    expect(await cli(['reconcile'])).toMatchObject({
      code: 0,
      totals: { held: '0', inVaults: '0' },
    });
  }, 180_000);
});
