import { z } from 'zod';
import { problem } from '#schemas';
import { Problem } from '../problem.js';
import { isWrite, type EndpointSpec } from './endpoint.js';
import { BODIES, exampleOf } from './openapi-examples.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** The only schema that refers to itself is "any JSON", and a reference would not survive the move into the document. */
function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): Schema {
  const text = JSON.stringify(z.toJSONSchema(schema, { io, unrepresentable: 'any' }));
  const isLocal = (key: string, value: unknown) =>
    key === '$defs' || (['$schema', '$ref'].includes(key) && typeof value === 'string');
  return JSON.parse(text, (key, value: unknown) =>
    isLocal(key, value) ? undefined : value,
  ) as Schema;
}

const ref = (path: string) => ({ $ref: `#/components/${path}` });

const header = (description: string, type = 'integer') => ({ description, schema: { type } });

const HEADERS = {
  'X-Request-Id': header("The request's own, or a new one. The server's log repeats it.", 'string'),
  'RateLimit-Limit': header('Requests a minute. Absent where there is no limit.'),
  'RateLimit-Remaining': header('Requests left in this minute.'),
  'RateLimit-Reset': header('Seconds until the next minute begins.'),
};
const headers = Object.fromEntries(
  Object.keys(HEADERS).map((name) => [name, ref(`headers/${name}`)]),
);

function refusal(description: string, example?: Problem) {
  const media = { schema: ref('schemas/Problem'), example: example?.toDocument() };
  return { description, content: { 'application/problem+json': media } };
}

export const components = () => ({
  securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
  schemas: { Problem: jsonSchemaOf(problem, 'output') },
  headers: HEADERS,
  parameters: {
    IdempotencyKey: {
      name: 'Idempotency-Key',
      in: 'header',
      description: 'The same key and body give the first answer again, and another body gives 422.',
      schema: { type: 'string', minLength: 1, maxLength: 255 },
    },
  },
  responses: {
    400: refusal(
      'The request is malformed.',
      new Problem(400, 'unknown_field', 'colour: unknown field', { field: 'colour' }),
    ),
    401: refusal(
      'The key is missing, unknown or revoked.',
      new Problem(401, 'invalid_key', 'The API key is unknown or has been revoked.'),
    ),
    403: refusal('This key may not do that.'),
    404: refusal('Nothing has that id.'),
    413: refusal('The body is too large.'),
    429: {
      ...refusal('A limit is used up.'),
      headers: { ...headers, 'Retry-After': header('Seconds to wait.') },
    },
    default: refusal('Any other refusal or failure. Repeat a 503 with the same idempotency key.'),
  },
});

function contentOf(shape: z.ZodType | string, io: 'input' | 'output', example?: object) {
  if (typeof shape === 'string') return { [shape]: {} };
  const schema = jsonSchemaOf(shape, io);
  return { 'application/json': { schema, example: example ?? exampleOf(schema) } };
}

export const pathOf = ({ route }: EndpointSpec) =>
  route
    .slice(route.indexOf('/'))
    .replace(/:(\w+)/g, '{$1}')
    .replace('*', '{path}');

/** Another protocol may arrive by POST, and answer 200. */
const records = (spec: EndpointSpec) =>
  isWrite(spec) && typeof spec.answer !== 'string' && !spec.otherAnswers?.[200];

function parametersOf(spec: EndpointSpec): object[] {
  const inPath = [...pathOf(spec).matchAll(/\{(\w+)\}/g)].map(([, name]) => {
    const kind = name === 'id' ? spec.idOf : undefined;
    const schema = { type: 'string', format: kind && 'uuid' };
    return { name, in: 'path', required: true, description: kind && `The ${kind}'s id.`, schema };
  });
  const { properties = {}, required = [] } = spec.query ? jsonSchemaOf(spec.query, 'input') : {};
  const inQuery = Object.entries(properties as Record<string, Schema>).map(
    ([name, { description, ...schema }]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      description,
      schema,
    }),
  );
  return [...inPath, ...inQuery, ...(isWrite(spec) ? [ref('parameters/IdempotencyKey')] : [])];
}

function responsesOf(spec: EndpointSpec): object {
  const content = contentOf(spec.answer, 'output');
  const common = {
    400: spec.query ?? spec.body,
    401: true,
    403: spec.access !== 'public',
    404: spec.route.includes('/:'),
    413: spec.body,
    429: !spec.unlimited,
    default: true,
  };
  const own = {
    ...(records(spec) ? { 201: 'Recorded.' } : { 200: 'The answer.' }),
    ...spec.otherAnswers,
  };
  return Object.fromEntries<object>([
    ...Object.entries(common).flatMap(([status, applies]) =>
      applies ? [[status, ref(`responses/${status}`)] as const] : [],
    ),
    ...Object.entries(own).map(
      ([status, description]) =>
        [
          status,
          Number(status) < 400 ? { description, headers, content } : refusal(description),
        ] as const,
    ),
  ]);
}

export function operationOf(spec: EndpointSpec): object {
  const { name, summary, access, body, route } = spec;
  return {
    operationId: name,
    summary,
    description: access === 'public' ? 'Needs no key.' : `Needs a key: ${access.join(' or ')}.`,
    tags: [
      route.includes(' /api/') ? 'trustshell' : (/ \/(?:v1\/)?([^/]+)/.exec(route)?.[1] ?? 'other'),
    ],
    security: access === 'public' ? [{}, { apiKey: [] }] : [{ apiKey: [] }],
    parameters: parametersOf(spec),
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: contentOf(body, 'input', BODIES[name]),
    },
    responses: responsesOf(spec),
  };
}
