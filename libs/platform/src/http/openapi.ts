import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { z } from 'zod';
import { problem } from '#schemas';
import { VERSION } from '../version.js';
import { OPEN_TO_PAGES } from './cors.js';
import { isWrite, type EndpointSpec } from './endpoint.js';

function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): object {
  const jsonSchema = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  delete jsonSchema.$schema;
  return jsonSchema;
}

function answerOf(description: string, answer: z.ZodType | string, mediaType = 'application/json') {
  const content =
    typeof answer === 'string'
      ? { [answer]: { schema: { type: 'string' } } }
      : { [mediaType]: { schema: jsonSchemaOf(answer, 'output') } };
  return { description, content };
}

const problemAnswer = (description: string) =>
  answerOf(description, problem, 'application/problem+json');

const writeHeaders = z.object({
  'Idempotency-Key': z
    .string()
    .optional()
    .describe('The same key and body give the first answer again.'),
});

function operationOf(spec: EndpointSpec): FastifySchema {
  const { summary, access, answer, body, query } = spec;
  const others = Object.entries(spec.otherAnswers ?? {}).map(([status, meaning]) => [
    status,
    Number(status) < 400 ? answerOf(meaning, answer) : problemAnswer(meaning),
  ]);
  return {
    operationId: spec.name,
    summary,
    description: access === 'public' ? 'Needs no key.' : `Needs a key: ${access.join(' or ')}.`,
    tags: [/ \/(?:v1\/)?([^/]+)/.exec(spec.route)?.[1] ?? 'other'],
    security: access === 'public' ? [{}, { apiKey: [] }] : [{ apiKey: [] }],
    ...(isWrite(spec) && { headers: jsonSchemaOf(writeHeaders, 'input') }),
    ...(body && { body: jsonSchemaOf(body, 'input') }),
    ...(query && { querystring: jsonSchemaOf(query, 'input') }),
    response: {
      [isWrite(spec) ? 201 : 200]: answerOf(isWrite(spec) ? 'Recorded.' : 'Found.', answer),
      ...(Object.fromEntries(others) as object),
      default: problemAnswer('A refusal or failure that names its cause.'),
    },
  };
}

/** Serves /openapi.json and /docs for every endpoint that is added afterwards. */
export async function serveOpenApi(fastify: FastifyInstance): Promise<void> {
  await fastify.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Counterfoil',
        version: VERSION,
        description: 'Pay only for work that checked out, and prove it to a stranger offline.',
      },
      components: { securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } } },
    },
    transform: ({ url, route }) => {
      const spec = route.config?.endpoint;
      return { url, schema: spec ? operationOf(spec) : { hide: true } };
    },
  });
  await fastify.register(swaggerUi, { routePrefix: '/docs', theme: { title: 'Counterfoil API' } });
  fastify.get('/openapi.json', (_request, reply) => reply.headers(OPEN_TO_PAGES).send(fastify.swagger()));
}
