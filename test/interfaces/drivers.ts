// Three ways to call an operation by its name, which all give `data` as REST does and throw a refusal's code.
import { x402HTTPClient } from '@x402/fetch';
import { buildSchema, getNamedType, isLeafType } from 'graphql';
import { Counterfoil } from '#sdk';
import { Api } from '../support/api.js';
import type { Node } from '../support/deployment.js';
import { ask } from '../support/graphql.js';
import { paymentClientOf, PRICE } from '../support/market.js';

export interface Actor {
  id?: string;
  apiKey?: string;
  wallet?;
}
export type Driver = (
  actor: Actor,
  name: string,
  args?: { id?: string; input?: object; query?: object },
) => Promise<{ data; receipt? }>;

/** Every operation in the OpenAPI document, by its id. */
export async function operationsOf(server: Node) {
  const { paths } = (await server.stranger.get('/openapi.json')).body;
  return Object.fromEntries(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId }]) => [operationId, { method, path }]),
    ),
  );
}

async function paymentFor(buyer: Actor, required: string) {
  const client = new x402HTTPClient(paymentClientOf(buyer));
  const payment = await client.createPaymentPayload(
    client.getPaymentRequiredResponse(() => required),
  );
  return Object.values(client.encodePaymentSignatureHeader(payment))[0];
}

export async function restDriver(server: Node): Promise<Driver> {
  const operations = await operationsOf(server);
  return async (actor, name, { id, input, query } = {}) => {
    const api = new Api(server, actor.apiKey);
    const { method, path } = operations[name];
    const url = `${path.replace('{id}', id)}?${new URLSearchParams(query)}`;
    let answer = await (method === 'get' ? api.get(url) : api.post(url, input));
    if (answer.status === 402) {
      const payment = await paymentFor(actor, answer.headers.get('payment-required'));
      answer = await api.post(url, input, { 'payment-signature': payment });
    }
    if (answer.status >= 400) throw new Error(answer.body.code);
    return answer.body;
  };
}

const LINKS = ['Agent', 'Service', 'Purchase', 'Check'];

/** Everything but the links, which REST's answers do not have. */
function selectionOf(type, owner = '') {
  const named = getNamedType(type);
  if (isLeafType(named)) return '';
  if (owner === 'receipts') return '{ id type }';
  const isLink = (field) =>
    LINKS.includes(getNamedType(field.type).name) && !['data', 'nodes'].includes(field.name);
  const fields = Object.values(named.getFields()).filter(
    (field) =>
      !isLink(field) && field.name !== 'edges' && `${named.name}.${field.name}` !== 'Receipt.type',
  );
  return `{ ${fields.map((field) => field.name + selectionOf(field.type, field.name)).join(' ')} }`;
}

export async function graphqlDriver(server: Node): Promise<Driver> {
  const schema = buildSchema((await server.stranger.get('/graphql')).text);
  return async (actor, name, { id, input, query } = {}) => {
    const read = schema.getQueryType().getFields()[name];
    const { args, type } = read ?? schema.getMutationType().getFields()[name];
    const document = `${read ? 'query' : 'mutation'} (${args.map((arg) => `$${arg.name}: ${arg.type}`)}) {
      result: ${name}(${args.map((arg) => `${arg.name}: $${arg.name}`)}) ${selectionOf(type)} }`;
    const send = (payment?) =>
      ask(new Api(server, actor.apiKey), document, { id, input, payment, ...query });
    let answer = await send();
    const required = answer.errors?.[0].extensions?.paymentRequired;
    if (required) answer = await send(await paymentFor(actor, required));
    if (answer.errors)
      throw new Error(answer.errors[0].extensions?.code ?? answer.errors[0].message);
    const { result } = answer.data;
    return read ? { data: result.nodes ?? result } : result;
  };
}

export async function sdkDriver(server: Node): Promise<Driver> {
  const { verifierKey, chain } = await server.stranger.read('/v1/log');
  return async ({ id: agentId, apiKey, wallet }, name, { id, input, query } = {}) => {
    const client = new Counterfoil({
      url: server.url,
      verifierKey,
      escrow: chain.escrow,
      apiKey,
      agentId,
    });
    const payment = name === 'orderPurchase' && {
      wallet,
      origin: 'program',
      cap: PRICE,
      policy: () => true,
    };
    try {
      const result = await client[name](...[id, input ?? query, payment].filter(Boolean));
      if (result.page) return await result.page();
      return result.receipt ? result : { data: result };
    } catch (error) {
      throw error.code ? new Error(error.code) : error;
    }
  };
}
