import {
  GraphQLBoolean,
  GraphQLError,
  GraphQLID,
  GraphQLList,
  GraphQLNonNull,
  GraphQLString,
  getNamedType,
  type GraphQLFieldConfig,
  type GraphQLFieldConfigArgumentMap,
  type GraphQLOutputType,
} from 'graphql';
import type { z } from 'zod';
import { isWrite, type EndpointSpec } from '#platform';
import type { Page, ProblemDocument } from '#schemas';
import type { Context } from './context.js';
import { capitalised, flatten, shapeOf, type Shape } from './json-schema.js';
import type { Types } from './types.js';

type Args = Record<string, unknown>;
type JsonEndpoint = EndpointSpec & { answer: z.ZodType };

/** Files and streams stay with REST. */
export const isOffered = (spec: EndpointSpec): spec is JsonEndpoint =>
  typeof spec.answer !== 'string' && / \/(v1\/|health$)/.test(spec.route);

/** REST's names for paging, as Relay's connections have them. */
const ARGUMENT_NAMES: Record<string, string | undefined> = { limit: 'first', cursor: 'after' };
const HEADERS = { idempotencyKey: 'idempotency-key', payment: 'payment-signature' };
const PATH_PARAMETER = /:(\w+)/g;

const listOf = (type: GraphQLOutputType) => new GraphQLNonNull(new GraphQLList(type));

/** A query string is all text, so its arguments take the types that the text is read into. */
function queryShapeOf(query: z.ZodType | undefined): Shape {
  if (!query) return {};
  const { properties: written = {}, required } = shapeOf(query, 'input');
  const read = shapeOf(query, 'output').properties;
  const properties = Object.entries(written).map(([name, shape]) => {
    const typed = read?.[name]?.type ? { ...shape, ...read[name] } : shape;
    return [ARGUMENT_NAMES[name] ?? name, typed] as const;
  });
  return { properties: Object.fromEntries(properties), required };
}

function argumentsOf(types: Types, spec: JsonEndpoint): GraphQLFieldConfigArgumentMap {
  const owner = capitalised(spec.name);
  const args: GraphQLFieldConfigArgumentMap = types.fields(
    'input',
    owner,
    queryShapeOf(spec.query),
  );
  for (const [, name = ''] of spec.route.matchAll(PATH_PARAMETER))
    args[name] = { type: new GraphQLNonNull(GraphQLID) };
  const body = spec.body && flatten(shapeOf(spec.body, 'input'));
  if (body && Object.keys(body.properties ?? {}).length > 0)
    args.input = types.field('input', owner, body, Boolean(body.required?.length));
  if (isWrite(spec))
    args.idempotencyKey = {
      type: GraphQLString,
      description: 'The same key and input give the first answer again.',
    };
  if (spec.otherAnswers?.[402])
    args.payment = { type: GraphQLString, description: 'An x402 payment, as its header holds it.' };
  return args;
}

function requestOf(spec: EndpointSpec, args: Args) {
  const textOf = (name: string) => (args[name] ?? undefined) as string | undefined;
  const given = (pairs: [string, string][]) =>
    pairs.flatMap(([arg, as]) =>
      textOf(arg) === undefined ? [] : [[as, String(textOf(arg))] as [string, string]],
    );
  const path = spec.route
    .slice(spec.route.indexOf('/'))
    .replace(PATH_PARAMETER, (_, name: string) => pathSegmentOf(name, String(args[name])));
  const filters = Object.keys((spec.query as z.ZodObject | undefined)?.shape ?? {});
  const query = given(filters.map((name) => [ARGUMENT_NAMES[name] ?? name, name]));
  return {
    method: isWrite(spec) ? ('POST' as const) : ('GET' as const),
    url: `${path}?${String(new URLSearchParams(query))}`,
    headers: Object.fromEntries(given(Object.entries(HEADERS))),
    payload: isWrite(spec) ? JSON.stringify(args.input ?? {}) : undefined,
  };
}

/** No escaping keeps these from steering a URL to another route. */
function pathSegmentOf(name: string, value: string): string {
  if (!/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
  const extensions = { status: 400, code: 'invalid_field', field: name };
  throw new GraphQLError(`${name}: must be an id`, { extensions });
}

async function call(spec: EndpointSpec, args: Args, { send }: Context): Promise<unknown> {
  const response = await send(requestOf(spec, args));
  if (response.statusCode < 400) return response.json();
  const { detail, ...problem } = response.json<ProblemDocument>();
  const { 'retry-after': retryAfter, 'payment-required': paymentRequired } = response.headers;
  throw new GraphQLError(detail, { extensions: { ...problem, retryAfter, paymentRequired } });
}

function connectionOf(types: Types, fallback: string, row: Shape): GraphQLOutputType {
  const node = types.field('output', fallback, row).type;
  const { name } = getNamedType(node);
  const edge = types.object(`${name}Edge`, () => ({ node: { type: node } }));
  const pageInfo = types.object('PageInfo', () => ({
    hasNextPage: { type: new GraphQLNonNull(GraphQLBoolean) },
    endCursor: { type: GraphQLString, description: 'Pass it as `after`. Null on the last page.' },
  }));
  return types.object(`${name}Connection`, () => ({
    nodes: { type: listOf(node), extensions: { page: true } },
    edges: { type: listOf(new GraphQLNonNull(edge)), extensions: { page: true } },
    pageInfo: { type: new GraphQLNonNull(pageInfo) },
  }));
}

const asConnection = ({ data, nextCursor }: Page<unknown>) => ({
  nodes: data,
  edges: data.map((node) => ({ node })),
  pageInfo: { hasNextPage: nextCursor !== null, endCursor: nextCursor },
});

/** A page becomes a connection, and a read loses its `data` wrapper. A write keeps `data` and `receipt`. */
function resultOf(types: Types, spec: JsonEndpoint) {
  const name = capitalised(spec.name);
  const answer = shapeOf(spec.answer, 'output');
  const { data = {} } = answer.properties ?? {};
  switch (Object.keys(answer.properties ?? {}).join()) {
    case 'data,nextCursor':
      return {
        type: connectionOf(types, `${name}Item`, data.items ?? {}),
        from: (page: unknown) => asConnection(page as Page<unknown>),
      };
    case 'data':
      return {
        type: types.field('output', `${name}Data`, data, false).type,
        from: (read: unknown) => (read as { data: unknown }).data,
      };
    default:
      return {
        type: types.field('output', `${name}Payload`, answer, false).type,
        from: (whole: unknown) => whole,
      };
  }
}

/** The root field that calls an endpoint. It may be null, so one refusal spares the other fields. */
export function operationOf(
  types: Types,
  spec: JsonEndpoint,
): GraphQLFieldConfig<unknown, Context, Args> {
  const { type, from } = resultOf(types, spec);
  return {
    type,
    description: `${spec.summary}. Calls \`${spec.route}\`.`,
    args: argumentsOf(types, spec),
    extensions: { route: spec.route },
    resolve: async (_root, args, context) => from(await call(spec, args, context)),
  };
}
