// One way to call an operation by its name, through each interface that offers it.
import { registerExactEvmScheme } from '@x402/evm/exact/client';
import { wrapFetchWithPayment, x402Client, type PaymentRequired } from '@x402/fetch';
import {
  buildSchema,
  getNamedType,
  isLeafType,
  isObjectType,
  type GraphQLArgument,
  type GraphQLType,
} from 'graphql';
import type { LocalAccount } from 'viem';
import { ADMIN_KEY } from '../servers.js';
import type { Agent } from '../workload.js';
import { PRICE } from './samples.js';

export interface Party extends Agent {
  wallet?: LocalAccount;
}

export interface Request {
  id?: string;
  query?: Record<string, string | number | boolean>;
  input?: object;
  /** By default, the operator. */
  as?: Party;
  /** The wallet that answers a 402. */
  payer?: LocalAccount;
}

export interface Client {
  offers(operation: string): boolean;
  /** It gives the answer without its wrapping, and throws on any refusal. */
  ask<Data = Agent>(operation: string, request?: Request): Promise<Data>;
}

export interface Route {
  method: string;
  path: string;
  parameters?: { name: string }[];
}

export interface LogInfo {
  size: number;
  verifierKey: string;
  chain: { escrow: string };
}

const signerOf = (signer: LocalAccount) => registerExactEvmScheme(new x402Client(), { signer });

export const headersOf = (as?: Party) => ({
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
  authorization: `Bearer ${as?.apiKey ?? ADMIN_KEY}`,
});

export async function send(url: string, { input, as, payer }: Request = {}): Promise<unknown> {
  const response = await (payer ? wrapFetchWithPayment(fetch, signerOf(payer)) : fetch)(url, {
    method: input ? 'POST' : 'GET',
    headers: headersOf(as),
    body: JSON.stringify(input),
  });
  const text = await response.text();
  if (!response.ok || text.includes('"isError":true'))
    throw new Error(`${url}: ${text.slice(0, 300)}`);
  return response.headers.get('content-type')?.startsWith('application/json')
    ? JSON.parse(text)
    : text;
}

function unwrapped(answer: unknown): never {
  const { data, nodes } = Object(answer) as { data?: unknown; nodes?: unknown };
  return (data ?? nodes ?? answer) as never;
}

export async function routesOf(url: string): Promise<Map<string, Route>> {
  const { paths } = (await send(`${url}/openapi.json`)) as {
    paths: Record<string, Record<string, { operationId: string } & Pick<Route, 'parameters'>>>;
  };
  return new Map(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId, parameters }]) => [
        operationId,
        { method, path, parameters },
      ]),
    ),
  );
}

/** Plain HTTP, with the stock x402 client for payments. The TrustShell API is reached by it too. */
export const httpClient = (url: string, routes: Map<string, Route>): Client => ({
  offers: (operation) => routes.has(operation),
  async ask(operation, { id = '', query = {}, ...request } = {}) {
    const { method, path } = routes.get(operation) as Route;
    const search = String(new URLSearchParams(query as Record<string, string>));
    const input = request.input ?? (method === 'post' ? {} : undefined);
    const target = `${url}${path.replace(/\{.*\}|\*/, id)}?${search}`;
    return unwrapped(await send(target, { ...request, input }));
  },
});

const WRAPPED = ['nodes', 'data', 'receipt', 'concepts', 'first', 'second'];

/** The plain fields of a type, and of what a page or a write wraps. */
function selectionOf(type: GraphQLType): string {
  const named = getNamedType(type);
  if (!isObjectType(named)) return '';
  const fields = Object.values(named.getFields()).filter(
    (field) => isLeafType(getNamedType(field.type)) || WRAPPED.includes(field.name),
  );
  return `{ __typename ${fields.map((field) => field.name + selectionOf(field.type)).join(' ')} }`;
}

interface GraphqlAnswer {
  data?: Record<string, unknown>;
  errors?: { extensions?: { paymentRequired?: string } }[];
}

export async function graphqlClient(url: string): Promise<Client> {
  const schema = buildSchema(String(await send(`${url}/graphql`)));
  const roots = { query: schema.getQueryType(), mutation: schema.getMutationType() };
  const documents = new Map<string, string>();
  for (const [kind, root] of Object.entries(roots))
    for (const { name, args, type } of Object.values(root?.getFields() ?? {})) {
      const list = (each: (arg: GraphQLArgument) => string) =>
        args.length > 0 ? `(${args.map(each).join()})` : '';
      documents.set(
        name,
        `${kind} ${list((arg) => `$${arg.name}: ${String(arg.type)}`)}
         { ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${selectionOf(type)} }`,
      );
    }

  return {
    offers: (operation) => documents.has(operation),
    async ask(operation, { id, query: { cursor: after, ...query } = {}, input, as, payer } = {}) {
      const post = (payment?: string) => {
        const variables = { ...query, after, id, input, payment };
        const body = { query: documents.get(operation), variables };
        return send(`${url}/graphql`, { input: body, as }) as Promise<GraphqlAnswer>;
      };
      let answer = await post();
      const due = answer.errors?.[0]?.extensions?.paymentRequired;
      if (due && payer) {
        const asked = JSON.parse(atob(due)) as PaymentRequired;
        const payment = await signerOf(payer).createPaymentPayload(asked);
        answer = await post(btoa(JSON.stringify(payment)));
      }
      if (answer.errors) throw new Error(JSON.stringify(answer.errors).slice(0, 300));
      return unwrapped(answer.data?.[operation]);
    },
  };
}

type Sdk = Record<string, (...args: unknown[]) => Promise<unknown> | { page(): Promise<unknown> }>;

export async function sdkClient(url: string, { verifierKey, chain }: LogInfo): Promise<Client> {
  const built = new URL('../../../dist/libs/sdk/src/index.js', import.meta.url).href;
  const { Counterfoil } = (await import(built)) as { Counterfoil: new (options: object) => Sdk };
  const sdkFor = ({ id: agentId, apiKey }: Partial<Party>) =>
    new Counterfoil({ url, verifierKey, escrow: chain.escrow, agentId, apiKey });
  const operator = sdkFor({ apiKey: ADMIN_KEY });

  return {
    // Its `events` is no request, but a stream without end.
    offers: (operation) => typeof operator[operation] === 'function' && operation !== 'events',
    async ask(operation, { id, query, input, as, payer: wallet } = {}) {
      const payment = wallet && { wallet, origin: 'program', cap: PRICE, policy: () => true };
      const args = [id, input, operation === 'search' ? query?.q : query, payment];
      const result = (as ? sdkFor(as) : operator)[operation]?.(...args.filter(Boolean));
      return unwrapped(await (result && 'page' in result ? result.page() : result));
    },
  };
}
