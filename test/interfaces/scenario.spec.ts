import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { ADMIN_KEY, useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { ALLOWANCE, PRICE } from '../support/market.js';
import { graphqlDriver, restDriver, sdkDriver, type Driver } from './drivers.js';

const shared = useServer();
const operator = { apiKey: ADMIN_KEY };

/** An honest sale, a false one, a check, a rating and some refusals. Returns all that was answered. */
async function play(call: Driver, cast: string) {
  const key = parseVerifierKey((await shared.server.stranger.read('/v1/log')).verifierKey);
  const read = async (...args: Parameters<Driver>) => (await call(...args)).data;
  async function write(...args: Parameters<Driver>) {
    const { data, receipt } = await call(...args);
    // GraphQL has null where REST leaves a member out.
    const given = Object.entries(receipt).filter(([, member]) => member !== null);
    expect(verifyReceipt(Object.fromEntries(given), key)).toMatchObject({ ok: true });
    return data;
  }
  async function register(part: string) {
    const wallet = privateKeyToAccount(generatePrivateKey());
    const input = { name: `${part} ${cast}`, wallet: wallet.address };
    return { ...(await write({}, 'registerAgent', { input })), wallet };
  }

  const [seller, buyer] = [await register('seller'), await register('buyer')];
  await write(operator, 'vouchForAgent', { id: buyer.id });
  await write(operator, 'faucet', {
    input: { address: buyer.wallet.address, amount: String(ALLOWANCE) },
  });
  const service = await write(seller, 'offerService', {
    input: {
      name: 'Sums',
      type: 'arithmetic',
      price: String(PRICE),
      acceptance: { method: 'arithmetic' },
    },
  });

  async function trade(text: string, ending: string) {
    const input = { serviceId: service.id, payload: { expression: '17 * 23' } };
    const { id } = await write(buyer, 'orderPurchase', { input });
    const reaches = (status: string) =>
      eventually(async () => {
        const purchase = await read(buyer, 'purchase', { id });
        expect(purchase.status).toBe(status);
        return purchase;
      });
    await reaches('escrowed');
    await write(seller, 'deliverResult', { id, input: { result: { text } } });
    return reaches(ending);
  }
  const honest = await trade('17 * 23 = 391', 'settled');
  const afterHonest = await read({}, 'agent', { id: seller.id, query: { fresh: true } });
  const dishonest = await trade('17 * 23 = 392', 'refunded');
  const rate = {
    agentId: seller.id,
    rating: 90,
    comment: 'nul \0, <b>bold</b>',
    purchaseId: honest.id,
  };
  const refusal = (...args: Parameters<Driver>) =>
    call(...args).then(
      () => 'allowed',
      ({ message }) => message,
    );

  return {
    service,
    honest,
    afterHonest,
    dishonest,
    check: await write(seller, 'runCheck', { input: { method: 'arithmetic', text: '2 + 2 = 5' } }),
    rating: await write(buyer, 'rateAgent', { input: rate }),
    seller: await read({}, 'agent', { id: seller.id, query: { fresh: true } }),
    seenByStranger: await read({}, 'purchase', { id: honest.id }),
    sales: await read({}, 'purchases', { query: { sellerId: seller.id } }),
    checks: await read({}, 'checks', { query: { agentId: seller.id, verdict: 'CONTRADICTED' } }),
    refusals: [
      await refusal(buyer, 'rateAgent', { input: rate }),
      await refusal(seller, 'vouchForAgent', { id: seller.id }),
      await refusal({}, 'runCheck', { input: { method: 'arithmetic', text: '1 = 1' } }),
      await refusal({}, 'purchase', { id: seller.id }),
    ],
  };
}

/** Ids, addresses and hashes become numbers by their first appearance, so that their relations still count. */
function comparable(transcript: object, cast: string) {
  const seen = new Map();
  const sorted = (value) =>
    Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
  const text = JSON.stringify(transcript, (_key, value) =>
    value === null
      ? undefined
      : typeof value === 'object' && !Array.isArray(value)
        ? sorted(value)
        : value,
  );
  return JSON.parse(
    text
      .replaceAll(cast, 'cast')
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'time')
      .replace(/[\da-f]{8}-[\da-f-]{27}|0x[\da-fA-F]{40,}/g, (found) => {
        if (!seen.has(found)) seen.set(found, `#${seen.size}`);
        return seen.get(found);
      }),
  );
}

it('gives the same results through REST, GraphQL and the SDK', async () => {
  const transcripts = [];
  for (const driver of [restDriver, graphqlDriver, sdkDriver])
    transcripts.push(comparable(await play(await driver(shared.server), driver.name), driver.name));
  const [rest, graphql, sdk] = transcripts;

  expect(rest).toMatchObject({
    honest: { outcome: 'checked_out', result: { text: '17 * 23 = 391' } },
    afterHonest: { repid: { score: 225 } },
    dishonest: { outcome: 'contradicted', payout: { toSeller: '0' } },
    check: { verdict: 'CONTRADICTED' },
    refusals: ['already_rated', 'wrong_role', 'missing_key', 'purchase_not_found'],
  });
  expect(rest.seenByStranger.result).toBeUndefined();
  expect([rest.sales.length, rest.checks.length]).toEqual([2, 2]);
  expect(graphql).toEqual(rest);
  expect(sdk).toEqual(rest);
}, 120_000);
