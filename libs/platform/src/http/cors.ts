import type { FastifyInstance } from 'fastify';
import { isWrite, type EndpointSpec } from './endpoint.js';
import { RATE_HEADERS } from './rate-limit.js';

const EXPOSED = [...Object.values(RATE_HEADERS), 'retry-after', 'x-request-id', 'counterfoil-from'];

/** Any page may read what needs no key. None may write, or send a key or a cookie. */
export const OPEN_TO_PAGES = {
  'access-control-allow-origin': '*',
  'access-control-expose-headers': EXPOSED.join(', '),
};

export const isPublicRead = (spec: EndpointSpec) => spec.access === 'public' && !isWrite(spec);

export function answerPreflights(fastify: FastifyInstance): void {
  fastify.options('*', ({ headers }, reply) => {
    // A browser lets POST through whatever methods are listed, so only a read is answered at all.
    if (/^(GET|HEAD)$/.test(headers['access-control-request-method'] ?? '')) {
      void reply.headers({
        'access-control-allow-origin': '*',
        'access-control-allow-methods': 'GET, HEAD',
        'access-control-allow-headers': 'content-type, last-event-id, x-request-id',
        'access-control-max-age': 7200,
      });
    }
    return reply.code(204).send();
  });
}
