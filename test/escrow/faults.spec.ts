import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { escrowAbi, reputationAbi, USDC_ADDRESS, usdcAbi } from '#chain';
import { runCli } from '../support/cli.js';
import { createDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { ALLOWANCE, openMarket, PRICE } from '../support/market.js';
import { postgresUrl, redisUrl } from '../support/scratch.js';
import { Mischief, ownRedisUrl, seeded } from './support/mischief.js';
import { startNetwork } from './support/network.js';

const PURCHASES = Number(process.env.ESCROW_FAULT_PURCHASES ?? 16);
const SEED = Number(process.env.ESCROW_FAULT_SEED ?? 1);
const IS_LONG = PURCHASES >= 100;
const PATIENCE_MS = IS_LONG ? 900_000 : 240_000;

const PAID = { action: 'delivery', body: { result: { text: '17 * 23 = 391' } }, status: 'settled' };
const PLANS = {
  honest: PAID,
  /** Overturned at once, which races with its feedback. */
  overturned: PAID,
  /** Overturned once its feedback has been given. */
  revoked: PAID,
  false: { action: 'delivery', body: { result: { text: '17 * 23 = 400' } }, status: 'refunded' },
  declined: { action: 'decline', body: {}, status: 'refunded' },
};

/** Repeats a request as a client should: under one idempotency key, until it is answered with a success. */
async function persist(request) {
  const headers = { 'idempotency-key': randomUUID() };
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await request(headers).catch((error) => ({ text: String(error) }));
    if (answer.status < 300) return answer.body.data;
    if (answer.status < 500 || Date.now() > giveUpAt) throw new Error(answer.text);
    await sleep(1000);
  }
}

async function trade(market, plan: keyof typeof PLANS, admin) {
  const { action, body, status } = PLANS[plan];
  const { id } = await persist((headers) => market.buy({}, headers));
  const path = `/v1/purchases/${id}`;
  const leaves = async (stage) => {
    while ((await admin.read(path).catch(() => ({ status: stage }))).status === stage)
      await sleep(IS_LONG ? 3000 : 300);
  };
  await leaves('pending');
  await persist((headers) => market.seller.post(`${path}/${action}`, body, headers));
  await leaves('escrowed');
  if (plan === 'revoked') await eventually(() => admin.read(`${path}/feedback`), PATIENCE_MS);
  if (plan === 'overturned' || plan === 'revoked')
    await persist((headers) => admin.post(`${path}/overturn`, {}, headers));
  return { id, market, plan, status };
}

async function expectExactlyOnce(trades, markets, api, { outsider }) {
  const eventsOf = (abi, eventName) =>
    outsider.client.getContractEvents({ abi, eventName, fromBlock: 0n });
  const [opened, ended] = [
    await eventsOf(escrowAbi, 'Opened'),
    await eventsOf(escrowAbi, 'Settled'),
  ];
  const [given, revoked] = [
    await eventsOf(reputationAbi, 'NewFeedback'),
    await eventsOf(reputationAbi, 'FeedbackRevoked'),
  ];
  const count = (plan) => trades.filter((each) => each.plan === plan).length;
  const valuesFor = (id) =>
    given.filter(({ args }) => args.feedbackURI.includes(id)).map(({ args }) => args.value);
  const tooLate = trades.filter(
    ({ id, plan }) => plan === 'overturned' && valuesFor(id).length > 0,
  );
  expect([opened, ended, given, revoked].map(({ length }) => length)).toEqual([
    PURCHASES,
    PURCHASES,
    PURCHASES - count('declined') - count('overturned') + tooLate.length,
    count('revoked') + tooLate.length,
  ]);

  for (const { id, plan, status } of trades) {
    const { escrow, receipts, ...purchase } = await api.admin.read(`/v1/purchases/${id}`);
    expect([id, purchase.status]).toEqual([id, status]);
    expect(receipts.filter(({ type }) => /settled|refunded|cancelled/.test(type))).toHaveLength(1);
    const payouts = ended
      .filter(({ args }) => args.id === escrow.holdId)
      .map(({ args }) => args.toSeller);
    expect(payouts).toEqual([status === 'settled' ? PRICE : 0n]);
    const overturned = tooLate.some((each) => each.id === id) ? [100n] : [];
    expect(valuesFor(id)).toEqual(
      { honest: [100n], overturned, revoked: [100n], false: [0n], declined: [] }[plan],
    );
  }

  for (const market of markets) {
    const earned =
      PRICE *
      BigInt(trades.filter((each) => each.market === market && each.status === 'settled').length);
    expect(await market.balances()).toEqual({ seller: earned, buyer: ALLOWANCE - earned });
  }
  const supply = await outsider.client.readContract({
    address: USDC_ADDRESS,
    abi: usdcAbi,
    functionName: 'totalSupply',
  });
  expect(supply).toBe(ALLOWANCE * BigInt(markets.length));
}

(postgresUrl && redisUrl ? it : it.skip)(
  `ends ${PURCHASES} purchases once each under faults, with seed ${SEED} (skipped without Postgres and Redis)`,
  async () => {
    const random = seeded(SEED);
    const network = await startNetwork({ finalAfterBlocks: 16 });
    await network.giveGas();
    const deployment = await createDeployment({
      REDIS_URL: ownRedisUrl,
      PUBLIC_URL: 'https://ledger.example',
    });
    let mischief: Mischief | undefined;
    try {
      const api = await deployment.start(['serve', '--no-workers'], network.settingsFor('api'));
      const [first, second] = await Promise.all(
        ['first', 'second'].map((name) => deployment.start(['worker'], network.settingsFor(name))),
      );
      const markets = [];
      while (markets.length < PURCHASES / 25)
        markets.push(await openMarket(api, { minted: true, outsider: network.outsider }));
      for (const { seller } of markets)
        await eventually(async () =>
          expect((await seller.read(`/v1/agents/${seller.id}`)).identity.status).toBe('MINTED'),
        );
      // Only our own transactions are lost to the reorgs: nobody would send the buyers' money again.
      await network.mine(10);
      network.blockMs = IS_LONG ? 1000 : 300;

      const plans = Array.from(
        { length: PURCHASES },
        (_, i) => Object.keys(PLANS)[i < 5 ? i : Math.max(0, random.below(9) - 4)],
      );
      mischief = new Mischief(network, { api, first, second }, random, {
        purchases: PURCHASES,
        everyStep: IS_LONG,
      });
      const trades = await Promise.all(
        plans.map((plan, i) => trade(markets[i % markets.length], plan, api.admin)),
      );
      await eventually(() => expect(mischief.stepsToCome).toEqual([]), 120_000);
      const suffered = await mischief.stop();
      process.stdout.write(`Seed ${SEED}: ${JSON.stringify(suffered)}\n`);
      if (IS_LONG) expect(Object.values(suffered)).not.toContain(0);

      network.blockMs = 200;
      await eventually(async () => {
        await sleep(1000);
        await expectExactlyOnce(trades, markets, api, network);
        const { wallets, stuck } = await api.admin.read('/v1/chain');
        expect([wallets.operator.unconfirmed, wallets.relayer.unconfirmed, stuck]).toEqual([
          0,
          0,
          [],
        ]);
      }, 180_000);
      const { code, stdout } = await runCli([
        'reconcile',
        '--json',
        '--url',
        api.url,
        '--rpc-url',
        network.urlFor('auditor'),
      ]);
      expect({ code, ...JSON.parse(stdout) }).toMatchObject({
        code: 0,
        purchases: PURCHASES,
        differences: [],
        totals: { held: '0', inVaults: '0' },
      });
    } catch (error) {
      process.stderr.write(
        `To run this again: ESCROW_FAULT_SEED=${SEED} ESCROW_FAULT_PURCHASES=${PURCHASES}\n`,
      );
      throw error;
    } finally {
      await mischief?.stop();
      await deployment.remove();
      await network.stop();
    }
  },
  PATIENCE_MS + 240_000,
);
