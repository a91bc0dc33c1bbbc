import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { buildClientSchema, buildSchema, getIntrospectionQuery, printSchema } from 'graphql';
import { createClient } from 'graphql-sse';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { registerAgent } from '../support/api.js';
import { useServer } from '../support/deployment.js';
import { ask, field } from '../support/graphql.js';
import { openMarket } from '../support/market.js';
import { postgresUrl } from '../support/scratch.js';

const shared = useServer();
const RUN_CHECK = `mutation ($input: CheckInput!, $key: String) {
  runCheck(input: $input, idempotencyKey: $key) { data { id verdict } receipt { id content { value } } }
}`;
const sum = { method: 'arithmetic', text: '2 + 2 = 4' };
const codesOf = ({ errors }) => errors.map(({ extensions }) => extensions?.code);

describe('the GraphQL schema', () => {
  it('is the same by introspection and as text, and has a field for each JSON route', async () => {
    const { stranger } = shared.server;
    const schema = buildClientSchema((await ask(stranger, getIntrospectionQuery())).data);
    expect(printSchema(schema)).toBe(
      printSchema(buildSchema((await stranger.get('/graphql')).text)),
    );

    const { paths } = (await stranger.get('/openapi.json')).body;
    const offered = (method) =>
      Object.entries(paths)
        .filter(([path]) => /^\/(v1\/|health$)/.test(path))
        .flatMap(([, operations]) => operations[method] ?? [])
        .filter(({ responses }) => (responses[201] ?? responses[200]).content['application/json'])
        .map(({ operationId }) => operationId)
        .sort();
    expect(Object.keys(schema.getQueryType().getFields()).sort()).toEqual(offered('get'));
    expect(Object.keys(schema.getMutationType().getFields()).sort()).toEqual(offered('post'));
  });
});

describe('a GraphQL query', () => {
  it('gives a receipt that verifies, by id or by leaf hash', async () => {
    const { admin, stranger } = shared.server;
    const { receipt } = await admin.write('/v1/checks', sum);
    const { verifierKey } = await stranger.read('/v1/log');
    for (const id of [receipt.id, receipt.leafHash]) {
      const found = await field(
        stranger,
        'query ($id: ID!) { receipt(id: $id) { id index leaf proof } }',
        { id },
      );
      expect(found.leaf).toBe(receipt.leaf);
      expect(verifyReceipt(found, parseVerifierKey(verifierKey)).ok).toBe(true);
    }
  });

  it('pages to the end without a gap or a repeat', async () => {
    const agent = await registerAgent(shared.server);
    const ids = [];
    while (ids.length < 5) ids.unshift((await agent.write('/v1/checks', sum)).data.id);
    const seen = [];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
      const page = await field(
        agent,
        `query ($agentId: ID, $after: String) { checks(agentId: $agentId, first: 2, after: $after) {
           edges { node { id agent { name } } } pageInfo { hasNextPage endCursor } } }`,
        { agentId: agent.id, after: pageInfo.endCursor },
      );
      seen.push(...page.edges.map(({ node }) => node));
      ({ pageInfo } = page);
    }
    expect(seen).toEqual(ids.map((id) => ({ id, agent: { name: agent.name } })));
  });

  it("gives REST's refusal for one field, and answers the others", async () => {
    const { data, errors } = await ask(
      shared.server.stranger,
      '{ health { status } checks(first: 201) { nodes { id } } agent(id: "nobody") { id } }',
    );
    expect(data).toEqual({ health: { status: 'ok' }, checks: null, agent: null });
    expect(errors.map(({ path, extensions }) => [path[0], extensions.status]).sort()).toEqual([
      ['agent', 404],
      ['checks', 400],
    ]);
  });

  it.each(['..', '.', '', '../log', 'x/../../log', '%2e%2e', 'x?y#z'])(
    'keeps the id %p within its own route',
    async (id) => {
      const answer = await ask(shared.server.admin, 'query ($id: ID!) { agent(id: $id) { id } }', {
        id,
      });
      expect(answer.data).toEqual({ agent: null });
      expect(answer.errors[0].extensions.field).toBe('id');
    },
  );

  it('shows linked content to the parties alone', async () => {
    const market = await openMarket(shared.server);
    const { id } = (await market.buy()).body.data;
    const orderSeenBy = async (caller) =>
      (await field(caller, `{ purchase(id: "${id}") { receipts { type content { value } } } }`))
        .receipts[0];
    expect(await orderSeenBy(market.seller)).toMatchObject({
      type: 'purchase.ordered',
      content: { value: { payload: market.order.payload } },
    });
    for (const outsider of [shared.server.stranger, await registerAgent(shared.server)])
      expect(await orderSeenBy(outsider)).toEqual({ type: 'purchase.ordered', content: null });
  });
});

describe('a GraphQL mutation', () => {
  it('shares its idempotency keys with REST', async () => {
    const agent = await registerAgent(shared.server);
    const first = await field(agent, RUN_CHECK, { input: sum, key: 'one' });
    const again = await agent.write('/v1/checks', sum, { 'idempotency-key': 'one' });
    expect(again.receipt.id).toBe(first.receipt.id);
    const other = await ask(agent, RUN_CHECK, { input: { ...sum, text: '1 = 1' }, key: 'one' });
    expect(codesOf(other)).toEqual(['idempotency_key_reused']);
  });

  const checkOf = (value) =>
    `mutation { runCheck(input: {method: "json-schema", schema: {}, value: ${value}}) { receipt { content { value } } } }`;

  it('records a JSON literal as it was written', async () => {
    const written = '{toJSON: 1.5, constructor: ["a\\u0000b", null, true]}';
    const { receipt } = await field(shared.server.admin, checkOf(written));
    expect(receipt.content.value.input.value).toEqual({
      toJSON: 1.5,
      constructor: ['a\0b', null, true],
    });
  });

  it('refuses what it could not record as written', async () => {
    const agent = await registerAgent(shared.server);
    expect((await ask(agent, checkOf('9007199254740993'))).errors[0].message).toMatch(/2\^53/);
    expect((await ask(agent, checkOf('{a: 1, a: 2}'))).errors[0].message).toMatch(/repeated/);
    const variables =
      '{"input": {"method": "json-schema", "schema": {}, "value": 9007199254740993}}';
    const sent = await agent.post(
      '/graphql',
      `{"query": ${JSON.stringify(RUN_CHECK)}, "variables": ${variables}}`,
    );
    expect(sent.body.code).toBe('inexact_number');
    expect(await agent.read(`/v1/checks?agentId=${agent.id}`)).toEqual([]);
  });
});

describe("GraphQL's limits", () => {
  const many = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join(' ');
  const doubling = (type, last) =>
    `${many(60, (i) => `fragment f${i} on ${type} { ...f${i + 1} ...f${i + 1} }`)} fragment f60 on ${type} { ${last} }`;

  it.each([
    ['too many root fields', `{ ${many(21, (i) => `a${i}: health { status }`)} }`],
    [
      'too many links',
      `{ purchases(first: 200) { nodes { ${many(6, (i) => `a${i}: receipts { id }`)} } } }`,
    ],
    ['aliased introspection', '{ a: __schema { types { name } } }'],
  ])('refuse %s', async (_name, query) => {
    const answer = await ask(shared.server.stranger, query);
    expect(answer.data).toBeUndefined();
    expect(answer.errors).toMatchObject([{ extensions: { code: 'query_too_costly' } }]);
  });

  it.each([
    `{ health { ...f0 } } ${doubling('Health', 'status')}`,
    `{ __schema { ...f0 } } ${doubling('__Schema', 'description')}`,
  ])('refuse fragments that double sixty times', async (query) => {
    const { errors } = await ask(shared.server.stranger, query);
    expect(errors[0].message).toMatch(/fragment reuse/);
  });

  it('allow a depth of 10, and no more', async () => {
    const nested = (last) =>
      `{ purchases(first: 1) { nodes { ${'check { details { purchase { '.repeat(2)} ${last} ${'} } }'.repeat(2)} } } }`;
    expect((await ask(shared.server.stranger, nested('check { id }'))).errors).toBeUndefined();
    const tooDeep = await ask(shared.server.stranger, nested('check { details { id } }'));
    expect(codesOf(tooDeep)).toEqual(['query_too_deep']);
  });

  it('refuse a long document, and name the limit', async () => {
    const { errors } = await ask(
      shared.server.stranger,
      `{ health { ${'status '.repeat(100_000)} } }`,
    );
    expect(errors[0].message).toMatch(/2000 tokens/);
  });

  it('cut off an answer that repeats large content', async () => {
    const { admin } = shared.server;
    const input = { method: 'json-schema', schema: {}, value: 'x'.repeat(900_000) };
    const { receipt } = await admin.write('/v1/checks', input);
    const repeats = many(100, (i) => `a${i}: content { value }`);
    const answer = await admin.post('/graphql', {
      query: `{ receipt(id: "${receipt.id}") { ${repeats} } }`,
    });
    expect(codesOf(answer.body)).toContain('answer_too_large');
    expect(answer.text.length).toBeLessThan(34 * 1024 * 1024);
  });
});

describe('a GraphQL subscription, through the stock client', () => {
  const subscribe = ({ headers }, query) =>
    createClient({ url: `${shared.server.url}/graphql`, headers, retryAttempts: 0 }).iterate({
      query,
    });

  it('replays from an index, goes on live, and ends when its key is revoked', async () => {
    const agent = await registerAgent(shared.server);
    const first = (await agent.write('/v1/checks', sum)).receipt;
    const events = subscribe(
      agent,
      `subscription { events(from: ${first.index}, types: ["check.*"], agentId: "${agent.id}") { receipt { id content { salt } } } }`,
    );
    const next = async () => (await events.next()).value;
    const seen = ({ id, content: { salt } }) => ({
      data: { events: { receipt: { id, content: { salt } } } },
    });
    expect(await next()).toEqual(seen(first));
    const second = (await agent.write('/v1/checks', sum)).receipt;
    expect(await next()).toEqual(seen(second));

    await shared.server.admin.write(`/v1/keys/${agent.id}/revoke`);
    expect(codesOf(await next())).toEqual(['invalid_key']);
    expect((await events.next()).done).toBe(true);
  });

  it('names a filter that is wrong', async () => {
    const events = subscribe(
      shared.server.stranger,
      'subscription { events(types: ["chek.*"]) { type } }',
    );
    expect((await events.next()).value.errors[0].message).toMatch(/^types/);
  });
});

/** Passes connections on to Postgres, and counts the statements that are run. */
async function countingProxy(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const counter = { statements: 0, url: '', close: () => void server.close() };
  const server = createServer((client) => {
    const database = connect(Number(target.port), target.hostname);
    for (const socket of [client, database]) socket.on('error', () => undefined);
    client.pipe(database).pipe(client);
    // Each statement ends with CommandComplete, whose tag follows a four-byte length.
    database.on('data', (bytes) => {
      counter.statements += bytes.toString('latin1').match(/C\0\0\0.SELECT \d+\0/gs)?.length ?? 0;
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  counter.url = Object.assign(new URL(databaseUrl), {
    port: (server.address() as AddressInfo).port,
  }).href;
  return counter;
}

(postgresUrl ? it : it.skip)(
  'reads 100 purchases, their parties and their receipts in as few queries as 2 (needs a Postgres server)',
  async () => {
    const { server, deployment } = shared;
    const markets = await Promise.all(Array.from({ length: 10 }, () => openMarket(server)));
    await Promise.all(markets.flatMap(({ buy }) => Array.from({ length: 10 }, () => buy())));
    const proxy = await countingProxy(deployment.databaseUrl);
    const reader = await deployment.start(['serve', '--no-workers'], { DATABASE_URL: proxy.url });

    async function queriesFor(first: number) {
      const before = proxy.statements;
      const { nodes } = await field(
        reader.admin,
        `{ purchases(first: ${first}) { nodes { id buyer { name repid { score } } seller { name }
           service { name } receipts { id index leaf proof content { salt } } } } }`,
      );
      expect(nodes).toHaveLength(first);
      expect(new Set(nodes.map(({ seller }) => seller.name)).size).toBeGreaterThanOrEqual(
        first / 10,
      );
      expect(nodes.every(({ receipts }) => receipts[0].content.salt)).toBe(true);
      return proxy.statements - before;
    }
    // The least of several, as the node's own upkeep runs a query now and then.
    const least = async (first) =>
      Math.min(await queriesFor(first), await queriesFor(first), await queriesFor(first));
    const [few, hundred] = [await least(2), await least(100)];
    await reader.stop();
    proxy.close();
    expect(hundred).toBe(few);
    expect(hundred).toBe(9);
  },
  120_000,
);
