import fc from 'fast-check';
import { stats as statsSchema, tier as tiers } from '#schemas';
import { TAG_MASK, tagOf } from '../../libs/activity/src/seal-ratings.js';
import { registerAgent } from '../support/api.js';
import { useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { readLeaves } from '../support/log.js';
import { openMarket, PRICE } from '../support/market.js';
import { postgresUrl } from '../support/scratch.js';
import { tamper } from '../support/sql.js';

const shared = useServer({ ANCHOR_SECONDS: '1' });

let market, settled, agents, leaves;

const queryOf = (filter) =>
  new URLSearchParams(Object.entries(filter).filter(([, value]) => value !== undefined));

async function pages(path, filter, most = Infinity) {
  const rows = [];
  for (let cursor, page = 0; cursor !== null && page < most; page++) {
    const { body, text } = await shared.server.stranger.get(
      `${path}?${queryOf({ ...filter, ...(cursor && { cursor }) })}`,
    );
    if (!body.data) throw new Error(text);
    rows.push(...body.data);
    cursor = body.nextCursor;
  }
  return rows;
}

const search = (q) => shared.server.stranger.read(`/v1/search?${queryOf({ q })}`);
const found = async (q) => (await search(q)).map(({ kind, id }) => `${kind} ${id}`);

// Two full stretches and part of a third, with other records on both sides of each boundary.
beforeAll(async () => {
  const { server } = shared;
  market = await openMarket(server);
  settled = await market.trade('17 * 23 = 391', 'settled');
  agents = [market.buyer, market.seller];
  for (let i = 0; i < 3; i++) agents.push(await registerAgent(server));
  await market.buyer.write('/v1/reputation-events', {
    agentId: market.seller.id,
    rating: 9,
    purchaseId: settled.id,
  });
  const picks = fc.sample(fc.nat(), { seed: 8, numRuns: 17_000 });
  for (let batch = 0; batch < 17; batch++) {
    const events = picks.slice(batch * 1000, (batch + 1) * 1000).map((pick, i) => {
      // The last agent is rarely rated, and never rates.
      const from = batch % 2 ? 0 : pick % 4;
      const to = i === 500 && batch % 5 === 0 ? 4 : (from + 1 + ((pick >> 4) % 3)) % 4;
      return { agentId: agents[to].id, fromAgentId: agents[from].id, rating: pick % 101 };
    });
    await (batch % 2 ? agents[0] : server.admin).write('/v1/reputation-events/batch', { events });
    await agents[batch % 4].write('/v1/checks', {
      method: 'arithmetic',
      text: `1 + 1 = ${batch % 3}`,
    });
  }
  await market.trade('17 * 23 = 390', 'refunded');
  leaves = (await readLeaves(server.stranger)).map((leaf) => JSON.parse(leaf)).reverse();
}, 180_000);

const within = ({ from, to }, at) => (!from || at >= from) && (!to || at < to);
const maybe = (values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });
const someTimes = () => leaves.filter((_, i) => i % 701 === 0).map(({ at }) => at);

describe('the list of records', () => {
  const expectRecordsToMatchAScan = (numRuns) => {
    const ids = agents.map(({ id }) => id);
    const filters = fc.record({
      type: maybe([
        'reputation.rated',
        'reputation',
        'check',
        'purchase.settled',
        'agent',
        'no.such',
      ]),
      agentId: maybe(ids),
      actor: maybe([ids[0], ids[1], 'operator', 'system']),
      stream: fc.oneof(
        fc.constant(undefined),
        maybe([
          `ratings/${ids[1]}`,
          `ratings/${ids[4]}`,
          `agent/${ids[0]}`,
          `purchase/${settled.id}`,
        ]),
      ),
      from: maybe(someTimes()),
      to: maybe(someTimes()),
      cursor: fc.constantFrom(leaves.length, 16_385, 16_384, 16_390, 8193, 8192, 8200, 30),
      limit: fc.constantFrom(1, 7, 50),
    });
    return fc.assert(
      fc.asyncProperty(filters, async (filter) => {
        const { type, agentId, actor, stream, cursor, limit } = filter;
        const expected = leaves.filter(
          (leaf) =>
            leaf.index < cursor &&
            within(filter, leaf.at) &&
            (!type || [leaf.type, leaf.type.split('.')[0]].includes(type)) &&
            (!agentId || [leaf.actor, ...Object.values(leaf.facts)].includes(agentId)) &&
            (!actor || leaf.actor === actor) &&
            (!stream || leaf.stream === stream),
        );
        expect((await pages('/v1/records', { ...filter }, 2)).map(({ id }) => id)).toEqual(
          expected.slice(0, 2 * limit).map(({ id }) => id),
        );
      }),
      { seed: 13, numRuns },
    );
  };

  it('gives what a scan of the log gives, for any filter and page', () =>
    expectRecordsToMatchAScan(120));

  (postgresUrl ? it : it.skip)('tells apart raters who share a tag', async () => {
    const [{ id: rater }, , , , { id: rated }] = agents;
    const tag = tagOf(`'${rater}'::text`);
    await tamper(
      shared.deployment,
      `UPDATE record_terms SET places = ARRAY(SELECT unnest(places) & ~${TAG_MASK} | ${tag})
       WHERE term = '${rated}' AND type = 'reputation.rated'`,
    );
    const all = await pages('/v1/reputation-events', { agentId: rated });
    const expected = all.filter(({ fromAgentId }) => fromAgentId === rater);
    expect(expected.length).toBeLessThan(all.length);
    expect(
      await pages('/v1/reputation-events', { agentId: rated, fromAgentId: rater, limit: 1 }),
    ).toEqual(expected);
  });

  it('gives the same after its view is rebuilt', async () => {
    await shared.server.admin.write('/v1/views/rebuild', { view: 'activity' });
    await expectRecordsToMatchAScan(20);
  });

  it('lists ratings by who gave and who got them', async () => {
    const ids = agents.map(({ id }) => id);
    const filters = fc.record({
      agentId: maybe(ids),
      fromAgentId: maybe(ids),
      to: maybe(someTimes()),
    });
    await fc.assert(
      fc.asyncProperty(filters, async (filter) => {
        const expected = leaves.filter(
          ({ type, facts, at }) =>
            type === 'reputation.rated' &&
            within(filter, at) &&
            ['agentId', 'fromAgentId'].every((key) => !filter[key] || facts[key] === filter[key]),
        );
        expect(await pages('/v1/reputation-events', { ...filter, limit: 3 }, 2)).toEqual(
          expected.slice(0, 6).map(({ id, index, at, facts }) => ({ id, index, at, ...facts })),
        );
      }),
      { seed: 5, numRuns: 40 },
    );
    expect(await pages('/v1/reputation-events', { purchaseId: settled.id })).toMatchObject([
      { rating: 9 },
    ]);
  });

  it.each([
    ['/v1/records?type=Check!', 'type'],
    ['/v1/records?from=yesterday', 'from'],
    ['/v1/records?stream=a%00b', 'stream'],
    ['/v1/records?actor=bob', 'actor'],
    ['/v1/agents?ids=1,2', 'ids[0]'],
    ['/v1/stats?points=1001', 'points'],
    ['/v1/search?q=%20', 'q'],
  ])('refuses %s, naming the field', async (path, field) => {
    expect((await shared.server.stranger.get(path)).body).toMatchObject({ status: 400, field });
  });
});

describe('statistics', () => {
  it.each(['minute', 'hour', 'day'])('count each record once, by the %s', async (interval) => {
    const { totals, series } = statsSchema.parse(
      await shared.server.stranger.read(`/v1/stats?interval=${interval}`),
    );
    expect(totals).toEqual({
      ...{ records: await shared.server.size(), agents: 5, services: 1, ratings: 17_001 },
      ...{ supported: 5 + 1, contradicted: 12 + 1, notChecked: 0 },
      ...{ purchases: 2, settled: 1, refunded: 1, volume: String(PRICE) },
    });
    const ratings = leaves.filter(({ type }) => type === 'reputation.rated');
    expect(series.map((point) => point.ratings)).toEqual(
      series.map(
        ({ start }, i) =>
          ratings.filter(({ at }) => within({ from: start, to: series[i + 1]?.start }, at)).length,
      ),
    );
    expect(series).toHaveLength(24);
  });
});

describe('search', () => {
  it('finds a receipt by its id, index or leaf hash, however it is typed', async () => {
    const { id, index, leafHash } = await shared.server.stranger.read(
      `/v1/receipts/${leaves[9000].id}`,
    );
    for (const q of [
      id,
      ` ${id.toUpperCase()}\r\n`,
      index,
      `#${index}`,
      leafHash,
      `0X${leafHash.toUpperCase()}`,
    ])
      expect((await found(q))[0]).toBe(`receipt ${id}`);
  });

  it('puts the thing that an id names before its receipt', async () => {
    const named = {
      agent: market.buyer,
      service: market.service,
      purchase: settled,
      check: settled.check,
    };
    for (const [kind, { id }] of Object.entries(named))
      expect(await found(id)).toEqual([`${kind} ${id}`, `receipt ${id}`]);
  });

  it('finds a purchase by its transactions and its payer', async () => {
    for (const q of [settled.payout.txHash, settled.hold.txHash, market.buyer.wallet.address])
      expect(await found(q)).toContain(`purchase ${settled.id}`);
  });

  it("gives a wallet as an agent's only once it has signed", async () => {
    const agent = await registerAgent(shared.server);
    const wallet = agent.wallet.address;
    expect(await found(wallet)).toEqual([]);
    const { message } = await agent.read(`/v1/agents/${agent.id}/challenge?wallet=${wallet}`);
    const signature = await agent.wallet.signMessage({ message });
    await agent.write(`/v1/agents/${agent.id}/wallet`, { wallet, signature });
    expect((await search(wallet.toLowerCase()))[0]).toMatchObject({
      kind: 'agent',
      name: agent.name,
    });
    expect(await pages('/v1/agents', { wallet })).toMatchObject([{ id: agent.id, wallet }]);
  });

  it('finds a name, whole or in part, until it is erased', async () => {
    const { admin, stranger } = shared.server;
    const { id } = (await stranger.write('/v1/agents', { name: 'Straße 100% Audits' })).data;
    const ways = async () => [
      await found(' STRASSE  100% audits'),
      await found('0% strass'),
      (await pages('/v1/agents', { name: 'strasse 100% audits' })).map((row) => `agent ${row.id}`),
      (await pages('/v1/agents', { q: 'audit' })).map((row) => `agent ${row.id}`),
    ];
    expect(await ways()).toEqual(Array(4).fill([`agent ${id}`]));
    await admin.write(`/v1/agents/${id}/erase`);
    expect(await ways()).toEqual(Array(4).fill([]));
    expect((await search(id))[0]).toMatchObject({ kind: 'agent', name: null });
  });

  it.each(['nobody', '999999999', '%', "'; --", 'a\0b', `0x${'1'.repeat(64)}`])(
    'finds nothing for %j',
    async (q) => expect(await found(q)).toEqual([]),
  );
});

describe('the other lists', () => {
  it('pages and filters agents', async () => {
    const idsOf = async (filter) => (await pages('/v1/agents', filter)).map(({ id }) => id);
    const all = await idsOf({ limit: 2 });
    expect(all.slice(-2)).toEqual([market.buyer.id, market.seller.id]);
    expect(new Set(all).size).toBe((await shared.server.stranger.read('/v1/stats')).totals.agents);
    expect(await idsOf({ vouched: true })).toEqual([market.buyer.id]);
    expect(await idsOf({ ids: `${all[2]},${all[0]}` })).toEqual([all[0], all[2]]);
    expect(await idsOf({ q: 'AGENT', limit: 1 })).toEqual(
      expect.arrayContaining(agents.map(({ id }) => id)),
    );
  });

  it('filters purchases by service, services by price and the leaderboard by tier', async () => {
    const count = async (path, filter) => (await pages(path, { ...filter, limit: 1 })).length;
    expect(await count('/v1/purchases', { serviceId: market.service.id })).toBe(2);
    expect(await count('/v1/purchases', { serviceId: settled.id })).toBe(0);
    expect(await count('/v1/services', { minPrice: PRICE, maxPrice: PRICE })).toBe(1);
    expect(await count('/v1/services', { minPrice: PRICE + 1n })).toBe(0);
    const leaders = await pages('/v1/leaderboard', {});
    for (const tier of tiers.options) {
      expect(await pages('/v1/leaderboard', { tier, limit: 2 })).toEqual(
        leaders.filter(({ repid }) => repid.tier === tier),
      );
    }
  });

  it('lists each checkpoint once, and finds an anchor by its transaction', async () => {
    const { stranger } = shared.server;
    const anchored = await eventually(async () => {
      const rows = await pages('/v1/checkpoints', { anchored: true, limit: 1 });
      expect(rows[0].size).toBe(await shared.server.size());
      return rows;
    });
    expect(await pages('/v1/checkpoints', {})).toEqual(anchored);
    const [{ size, anchor }] = anchored;
    expect(await found(anchor.txHash)).toEqual([`checkpoint ${size}`]);
    await stranger.write('/v1/agents', { name: 'one more' });
    const covering = await pages('/v1/checkpoints', { covers: size });
    expect(covering).toMatchObject([
      { size: size + 1, checkpoint: (await stranger.get('/log/checkpoint')).text },
    ]);
  });

  it("lists the operator's transactions, its queues and its reconciliation", async () => {
    const { admin } = shared.server;
    const sent = await admin.read('/v1/chain/transactions?status=succeeded&limit=200');
    expect(sent.map(({ txHash }) => txHash)).toContain(settled.payout.txHash);
    expect(await admin.read('/v1/reconciliation')).toMatchObject({
      ...{ ok: true, purchases: 2, differences: [] },
      totals: { paidIn: String(2n * PRICE), toSellers: String(PRICE), held: '0' },
    });
    await eventually(async () => {
      const queues = await admin.read('/v1/queues');
      expect(queues).toMatchObject({ workers: 1, failing: [], depth: { delayed: 0 } });
      expect(queues.owed).toContainEqual({ kind: 'purchase', count: 0 });
      expect(queues.views).toContainEqual({ name: 'activity', lag: 0 });
    });
  });
});
