// What the sweep times. Reads come from the server's own OpenAPI document, so a new route is timed unasked.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import {
  buildSchema,
  getNamedType,
  isLeafType,
  isObjectType,
  type GraphQLArgument,
  type GraphQLType,
} from 'graphql';
import { ADMIN_KEY, CLI } from '../servers.js';
import { anyOf, type Ledger } from './ledger.js';

export interface Case {
  through: 'REST' | 'GraphQL' | 'SDK' | 'MCP' | 'CLI' | 'TrustShell';
  name: string;
  run: () => Promise<unknown>;
}

interface Operation {
  name: string;
  path: string;
  label?: string;
  id?: () => string;
  query?: Record<string, string>;
  input?: () => object;
}

type Client = Record<
  string,
  ((...args: unknown[]) => Promise<unknown> | { page(): Promise<unknown> }) | undefined
>;
type Paths = Record<string, { get?: { operationId: string; parameters?: { name: string }[] } }>;

/** They stream without end, are timed as commands, or need a second party's signature. */
const NOT_TIMED =
  /^(events|checkEvents|exportRecords|mcpStream|tile|anchoredReceipt|signedAgentTools|\w+Challenge)$/;
const SUM = { method: 'arithmetic', text: '17 * 23 = 391' };
const HEADERS = {
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
  authorization: `Bearer ${ADMIN_KEY}`,
};

async function send(url: string, body?: object): Promise<string> {
  const method = body ? 'POST' : 'GET';
  const response = await fetch(url, { method, headers: HEADERS, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok || /^\{"errors"|"isError":true/.test(text))
    throw new Error(`${url}: ${text.slice(0, 300)}`);
  return text;
}

async function operationsOf({ url, ids, agents, size }: Ledger): Promise<Operation[]> {
  const { paths } = JSON.parse(await send(`${url}/openapi.json`)) as { paths: Paths };
  const [busy = '', other = ''] = agents.map(({ id }) => id);
  const quiet = String(agents.at(-1)?.id);
  const hash = /"leafHash":"(\w+)"/.exec(
    await send(`${url}/v1/receipts/${String(ids.receipts?.[0])}`),
  )?.[1];
  const variants: Record<string, Record<string, Record<string, string>>> = {
    consistencyProof: { '': { from: String(size >> 1) } },
    search: {
      name: { q: 'agent 99' },
      index: { q: '2500' },
      hash: { q: String(hash) },
      id: { q: busy },
      'no match': { q: 'zzz' },
    },
    records: {
      '': {},
      'rare type': { type: 'purchase' },
      'busy agent': { agentId: busy },
      'quiet agent': { agentId: quiet },
    },
    ratings: { '': {}, 'one pair': { agentId: quiet, fromAgentId: other } },
    checks: { '': {}, 'one agent': { agentId: quiet, verdict: 'CONTRADICTED' } },
    services: { '': {}, words: { q: 'sums 1' } },
  };

  const reads = Object.entries(paths).flatMap(([path, { get }]): Operation[] => {
    const pool = ids[/([\w-]+)\/\{/.exec(path)?.[1] ?? ''];
    if (!get || NOT_TIMED.test(get.operationId) || (path.includes('{') && !pool)) return [];
    const { operationId: name, parameters = [] } = get;
    const queries = { ...(variants[name] ?? { '': {} }) };
    // These page by something other than the log's index.
    if (
      parameters.some((each) => each.name === 'cursor') &&
      !/^(scores|leaderboard|keys|webhooks|chainTransactions)$/.test(name)
    )
      queries['last page'] = { cursor: '2500' };
    const id = pool && (() => anyOf(pool));
    return Object.entries(queries).map(([label, query]) => ({ name, path, label, id, query }));
  });

  const rating = () => ({ agentId: busy, fromAgentId: other, rating: 70 });
  const writes: [string, string, () => object][] = [
    ['registerAgent', '/v1/agents', () => ({ name: randomUUID() })],
    ['runCheck', '/v1/checks', () => SUM],
    ['rateAgent', '/v1/reputation-events', rating],
    [
      'rateAgents',
      '/v1/reputation-events/batch',
      () => ({ events: Array.from({ length: 100 }, rating) }),
    ],
    ['trustshellEvaluate', '/api/v1/hal/evaluate', () => ({ text: SUM.text })],
    ['trustshellRegister', '/api/v1/agents/register', () => ({ agent_name: randomUUID() })],
  ];
  return [...reads, ...writes.map(([name, path, input]) => ({ name, path, input }))];
}

/** The plain fields of a type, and of what a page or a write wraps. */
function selectionOf(type: GraphQLType): string {
  const named = getNamedType(type);
  if (!isObjectType(named)) return '';
  const fields = Object.values(named.getFields()).filter(
    (field) =>
      isLeafType(getNamedType(field.type)) || ['nodes', 'data', 'receipt'].includes(field.name),
  );
  return `{ __typename ${fields.map((field) => field.name + selectionOf(field.type)).join(' ')} }`;
}

async function apiCases(ledger: Ledger): Promise<Case[]> {
  const { url, verifierKey } = ledger;
  const schema = buildSchema(await send(`${url}/graphql`));
  const fields = {
    ...schema.getQueryType()?.getFields(),
    ...schema.getMutationType()?.getFields(),
  };
  const sdk = new URL('../../../dist/libs/sdk/src/index.js', import.meta.url).href;
  const { Counterfoil } = (await import(sdk)) as { Counterfoil: new (options: object) => Client };
  const client = new Counterfoil({ url, verifierKey, apiKey: ADMIN_KEY });

  return (await operationsOf(ledger)).flatMap(({ name, path, label, id, query, input }) => {
    const runs: Partial<Record<Case['through'], Case['run']>> = {
      [path.startsWith('/api/') ? 'TrustShell' : 'REST']: () =>
        send(
          `${url}${path.replace('{id}', id?.() ?? '')}?${String(new URLSearchParams(query))}`,
          input?.(),
        ),
    };
    const field = fields[name];
    if (field) {
      const list = (each: (arg: GraphQLArgument) => string) =>
        field.args.length > 0 ? `(${field.args.map(each).join()})` : '';
      const document = `${input ? 'mutation' : 'query'} ${list((arg) => `$${arg.name}: ${String(arg.type)}`)}
        { ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${selectionOf(field.type)} }`;
      const { cursor: after, from, ...rest } = query ?? {};
      runs.GraphQL = () =>
        send(`${url}/graphql`, {
          query: document,
          variables: { ...rest, after, from: from && Number(from), id: id?.(), input: input?.() },
        });
    }
    if (typeof client[name] === 'function' && name !== 'checkpoint') {
      const filter = Object.keys(query ?? {}).length > 0 ? query : undefined;
      runs.SDK = async () => {
        const args = [id?.(), input?.() ?? filter?.q ?? filter].filter(Boolean);
        const result = client[name]?.(...(name === 'services' ? [filter] : args));
        return result && 'page' in result ? result.page() : result;
      };
    }
    return Object.entries(runs).map(([through, run]) => ({
      through: through as Case['through'],
      name: label ? `${name}, ${label}` : name,
      run,
    }));
  });
}

function toolCases({ url, ids }: Ledger): Case[] {
  const one = (kind: string) => anyOf(ids[kind] ?? []);
  const tools: Record<string, () => object> = {
    status: () => ({}),
    run_check: () => ({ check: SUM }),
    get_check: () => ({ id: one('checks') }),
    list_checks: () => ({}),
    get_repid: () => ({ agent: one('agents') }),
    get_leaderboard: () => ({}),
    prove_repid: () => ({ agent: one('agents') }),
    get_receipt: () => ({ reference: one('receipts') }),
    list_services: () => ({}),
    get_service: () => ({ id: one('services') }),
    get_purchase: () => ({ id: one('purchases') }),
    search: () => ({ q: 'agent 99' }),
  };
  return Object.entries(tools).map(([name, args]) => ({
    through: 'MCP',
    name,
    run: () =>
      send(`${url}/mcp`, {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name, arguments: args() },
      }),
  }));
}

function commandCases({ env, ids, verifierKey }: Ledger): Case[] {
  const [agent = '', receipt = '', purchase = ''] = ['agents', 'receipts', 'purchases'].map(
    (kind) => ids[kind]?.[0],
  );
  const commands = [
    ['status'],
    ['search', 'agent 99'],
    ['receipt', receipt],
    ['records'],
    ['leaderboard'],
    ['agent', 'show', agent],
    ['service', 'list'],
    ['purchase', 'show', purchase],
    ['check', 'arithmetic', SUM.text],
    ['check', 'arithmetic', SUM.text, '--record'],
  ];
  const options = { env: { ...process.env, ...env, COUNTERFOIL_VERIFIER_KEY: verifierKey } };
  return commands.map((args) => ({
    through: 'CLI',
    name: args.filter((word) => /^[a-z-]+$/.test(word)).join(' '),
    run: () => promisify(execFile)(process.execPath, [CLI, ...args], options),
  }));
}

export const casesOf = async (ledger: Ledger): Promise<Case[]> => [
  ...(await apiCases(ledger)),
  ...toolCases(ledger),
  ...commandCases(ledger),
];
