import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';
import { VERSION } from '#version';
import { OPEN_TO_PAGES } from './cors.js';
import { isWrite, type EndpointSpec } from './endpoint.js';
import { components, operationOf, pathOf } from './openapi-operation.js';

function documentOf(specs: Iterable<EndpointSpec>, publicUrl: string | undefined): object {
  const paths: Record<string, object> = {};
  for (const spec of specs) {
    const path = pathOf(spec);
    paths[path] = { ...paths[path], [isWrite(spec) ? 'post' : 'get']: operationOf(spec) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Counterfoil',
      version: VERSION,
      description: 'Pay only for work that checked out, and prove it to a stranger offline.',
      license: { name: 'Apache 2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: publicUrl ?? '/' }],
    paths,
    components: components(),
  };
}

/** Serves /openapi.json and /docs for every endpoint that is added afterwards. It is built on first use. */
export async function serveOpenApi(fastify: FastifyInstance, publicUrl?: string): Promise<void> {
  const specs = new Set<EndpointSpec>();
  fastify.addHook('onRoute', ({ config }) => {
    if (config?.endpoint) specs.add(config.endpoint);
  });
  await fastify.register(swagger, {
    openapi: {},
    transformObject: () => documentOf(specs, publicUrl),
  });
  await fastify.register(swaggerUi, { routePrefix: '/docs', theme: { title: 'Counterfoil API' } });
  fastify.get('/openapi.json', (_request, reply) =>
    reply.headers(OPEN_TO_PAGES).send(fastify.swagger()),
  );
}
