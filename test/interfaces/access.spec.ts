import { randomUUID } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import {
  buildSchema,
  getNamedType,
  getNullableType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
} from 'graphql';
import { MCP_TOOLS } from '#mcp';
import { Api, registerAgent } from '../support/api.js';
import { useServer } from '../support/deployment.js';
import { ask } from '../support/graphql.js';
import { openMarket } from '../support/market.js';
import { ACCESS, ROLES } from './access-table.js';
import { operationsOf } from './drivers.js';

const shared = useServer();
const KEPT_OUT = ['missing_key', 'wrong_role'];
const callers: Record<string, Api> = {};
let operations, schema;

beforeAll(async () => {
  const { server } = shared;
  const reader = await server.admin.write('/v1/keys', { role: 'read-only' });
  Object.assign(callers, {
    anonymous: server.stranger,
    agent: await registerAgent(server),
    'read-only': new Api(server, reader.data.apiKey),
    admin: server.admin,
  });
  operations = await operationsOf(server);
  schema = buildSchema((await server.stranger.get('/graphql')).text);
});

/** The roles whose attempt gets past the door, whatever becomes of it afterwards. */
async function admittedBy(attempt: (caller: Api) => Promise<string | undefined>) {
  const codes = await Promise.all(ROLES.map((role) => attempt(callers[role])));
  expect(codes).not.toContain('internal_error');
  return ROLES.filter((_role, i) => !KEPT_OUT.includes(codes[i]));
}

/** A write is sent a body that is no JSON, so that it is refused right after it is let in. */
async function tryRoute(caller: Api, name: string) {
  const { method, path } = operations[name];
  const response = await fetch(shared.server.url + path.replace(/\{.*?\}/g, randomUUID()), {
    method: method.toUpperCase(),
    headers: caller.headers,
    body: method === 'post' ? '{' : undefined,
  });
  if (response.status >= 400) return (await response.json()).code;
  await response.body?.cancel();
}

function sampleOf(type) {
  const inner = getNullableType(type);
  if (isListType(inner)) return [];
  if (!isInputObjectType(inner))
    return { Int: 1, SafeInt: 1, Float: 1, Boolean: true, JSON: {} }[inner.name] ?? randomUUID();
  return requiredOf(Object.values(inner.getFields()));
}
const requiredOf = (fields) =>
  Object.fromEntries(
    fields
      .filter(({ type }) => isNonNullType(type))
      .map(({ name, type }) => [name, sampleOf(type)]),
  );

const fieldNamed = (name) =>
  schema.getQueryType().getFields()[name] ?? schema.getMutationType().getFields()[name];

function documentOf(
  name: string,
  selection = (type) => (isLeafType(type) ? '' : '{ __typename }'),
) {
  const { args, type } = fieldNamed(name);
  const list = (each) => (args.length > 0 ? `(${args.map(each)})` : '');
  return `${operations[name].method === 'get' ? 'query' : 'mutation'} ${list((arg) => `$${arg.name}: ${arg.type}`)}
    { ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${selection(getNamedType(type))} }`;
}

/** An empty idempotency key has a mutation refused right after it is let in. */
async function tryField(caller: Api, name: string) {
  const variables = { ...requiredOf(fieldNamed(name).args), idempotencyKey: '' };
  const { data, errors } = await ask(caller, documentOf(name), variables);
  expect(data).toHaveProperty(name);
  return errors?.[0].extensions.code;
}

const clients = new Map<Api, Promise<Client>>();
afterAll(() => Promise.all([...clients.values()].map(async (client) => (await client).close())));

async function connect({ headers }: Api) {
  const client = new Client({ name: 'access', version: '1' });
  const url = new URL(`${shared.server.url}/mcp`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
  return client;
}

async function callTool(caller: Api, name: string, args: object) {
  if (!clients.has(caller)) clients.set(caller, connect(caller));
  return (await clients.get(caller)).callTool({ name, arguments: args });
}

const toolArguments = (id: string) => ({
  status: {},
  run_check: { check: { method: 'arithmetic', text: '1 + 1 = 2' } },
  get_check: { id },
  list_checks: {},
  get_repid: { agent: id },
  get_leaderboard: {},
  prove_repid: { agent: id },
  get_receipt: { reference: id },
  verify_receipt: { receipt: {} },
  list_services: {},
  get_service: { id },
  get_purchase: { id },
  search: { q: id },
});

describe('the table of access', () => {
  it('has every route, and the arguments of every tool', () => {
    expect(Object.keys(ACCESS).sort()).toEqual(Object.keys(operations).sort());
    expect(Object.keys(toolArguments('')).sort()).toEqual(MCP_TOOLS.map(({ name }) => name).sort());
  });

  it.each(Object.entries(ACCESS))('lets %s be called by %j alone', async (name, roles) => {
    expect(await admittedBy((caller) => tryRoute(caller, name))).toEqual(roles);
    expect(await tryRoute(new Api(shared.server, 'cf_unknown'), name)).toBe('invalid_key');
    if (fieldNamed(name))
      expect(await admittedBy((caller) => tryField(caller, name))).toEqual(roles);
  });

  it.each(MCP_TOOLS)(
    'gives the tool $name the roles of $operation',
    async ({ name, operation }) => {
      const admitted = await admittedBy(async (caller) => {
        const { structuredContent } = await callTool(
          caller,
          name,
          toolArguments(randomUUID())[name],
        );
        return structuredContent.untrusted_data.error?.code;
      });
      expect(admitted).toEqual(operation ? ACCESS[operation] : ROLES);
    },
  );
});

describe('private content', () => {
  const SECRET = '86753091';
  /** The ids of everything that holds the secret, or is near it. */
  const ids: string[] = [];
  let party: Api, lastIndex: number;

  beforeAll(async () => {
    const market = await openMarket(shared.server);
    const { buyer, seller } = market;
    const order = (await market.buy({ payload: { expression: `${SECRET} * 1` } })).body;
    await market.reaches(order.data.id, 'escrowed');
    await market.deliver(order.data.id, `${SECRET} * 1 = ${SECRET}`);
    const purchase = await market.reaches(order.data.id, 'settled');
    const written = [
      await buyer.write('/v1/checks', { method: 'arithmetic', text: `${SECRET} = ${SECRET}` }),
      await buyer.write('/v1/reputation-events', {
        agentId: seller.id,
        rating: 80,
        comment: SECRET,
      }),
    ];
    ids.push(
      ...new Set([
        ...[buyer, seller, purchase, purchase.check, ...purchase.receipts].map(({ id }) => id),
        ...written.flatMap(({ data, receipt }) => [data.id, receipt.id]),
      ]),
    );
    party = buyer;
    lastIndex = written[1].receipt.index;
  });

  /** A stream's text, up to the last record that holds the secret. */
  async function streamed({ headers }: Api, path: string, body?: object) {
    const response = await fetch(shared.server.url + path, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (text.includes(`"index":${lastIndex},`) && text.endsWith('\n\n')) break;
    }
    return text;
  }

  /** Every field, to the depth that a query may have. */
  const everything = (type, depth = 0) =>
    isLeafType(type)
      ? ''
      : `{ __typename ${Object.values(type.getFields())
          .filter(
            (each) => each.name !== 'edges' && (depth < 3 || isLeafType(getNamedType(each.type))),
          )
          .map((each) => each.name + everything(getNamedType(each.type), depth + 1))
          .join(' ')} }`;

  const reads = () =>
    Object.entries(operations).filter(
      ([name, { method }]) => method === 'get' && name !== 'events',
    );
  const forEachId = (takesId: boolean, read) =>
    Promise.all((takesId ? ids : ids.slice(0, 1)).map(read));

  const ways = {
    routes: (caller) =>
      Promise.all(
        reads().map(([name, { path }]) =>
          forEachId(path.includes('{') || name === 'search', async (id) => {
            const query = name === 'search' ? `?q=${id}` : '';
            return (await caller.get(path.replace(/\{.*?\}/g, id) + query)).text;
          }),
        ),
      ),
    fields: (caller) =>
      Promise.all(
        reads()
          .filter(([name]) => fieldNamed(name))
          .map(([name, { path }]) =>
            forEachId(path.includes('{'), async (id) => {
              const variables = { ...requiredOf(fieldNamed(name).args), id, q: id, first: 20 };
              const answer = await ask(caller, documentOf(name, everything), variables);
              expect(answer).toHaveProperty('data');
              return answer;
            }),
          ),
      ),
    tools: (caller) =>
      Promise.all(
        ['get_check', 'get_receipt', 'get_purchase', 'get_repid', 'search', 'list_checks'].map(
          (name) =>
            forEachId(name !== 'list_checks', (id) =>
              callTool(caller, name, toolArguments(id)[name]),
            ),
        ),
      ),
    events: (caller) => streamed(caller, '/v1/events?from=0'),
    subscription: (caller) =>
      streamed(caller, '/graphql', {
        query: 'subscription { events(from: 0) { receipt { index content { value } } } }',
      }),
  };

  it.each(Object.keys(ways))(
    'reaches its party and the operator alone, through %s',
    async (way) => {
      const seenBy = [];
      for (const [role, caller] of Object.entries({ ...callers, party }))
        if (JSON.stringify(await ways[way](caller)).includes(SECRET)) seenBy.push(role);
      expect(seenBy).toEqual(['read-only', 'admin', 'party']);
    },
  );
});
