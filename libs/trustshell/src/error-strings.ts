import type { FastifyInstance, preSerializationHookHandler } from 'fastify';
import type { ProblemDocument } from '#schemas';

const withErrorString: preSerializationHookHandler = (_request, reply, payload, done) => {
  if (reply.statusCode < 400) {
    done(null, payload);
    return;
  }
  const problem = payload as ProblemDocument;
  const { code, detail } = problem;
  done(null, { ...problem, error: code === 'payment_required' ? code : `${code}: ${detail}` });
};

/** Of a refusal, TrustShell's clients show only a string named `error`. Call it before routes are added. */
export function addErrorStrings(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route) => {
    if (route.url.startsWith('/api/v1/')) route.preSerialization = withErrorString;
  });
}
