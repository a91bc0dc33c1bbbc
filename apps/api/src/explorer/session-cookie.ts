import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ApiKeys } from '#platform';
import { SESSION_SECONDS, type Sessions } from './sessions.js';

const COOKIE = 'counterfoil_session';
const TOKEN = new RegExp(`(?:^|; *)${COOKIE}=([\\w-]+)`);

/**
 * SameSite lets sibling hosts and other ports through, so it is not enough. A page elsewhere can
 * neither add the explorer's header to a request that carries cookies nor forge Sec-Fetch-Site.
 */
function comesFromOwnPages({ method, headers }: FastifyRequest): boolean {
  const site = headers['sec-fetch-site'];
  if (site !== undefined && site !== 'same-origin') return false;
  // A download link cannot add a header.
  return 'counterfoil-explorer' in headers || (method === 'GET' && site !== undefined);
}

export function sessionTokenOf(request: FastifyRequest): string | undefined {
  const { cookie } = request.headers;
  return cookie && comesFromOwnPages(request) ? TOKEN.exec(cookie)?.[1] : undefined;
}

/** With no Path, the browser scopes it to the folder of /sign-in, which is the deployment's prefix. */
export function sessionCookie({ headers }: FastifyRequest, token: string | null): string {
  const secure = headers.origin?.startsWith('https:') ? '; Secure' : '';
  const maxAge = token ? SESSION_SECONDS : 0;
  return `${COOKIE}=${token ?? ''}; Max-Age=${maxAge}; HttpOnly; SameSite=Strict${secure}`;
}

/** Lets a session's request go on as if it had sent its key, so that access is decided in one place. */
export function honourSessions(fastify: FastifyInstance, sessions: Sessions, keys: ApiKeys): void {
  async function presentKey(request: FastifyRequest, token: string): Promise<void> {
    const apiKey = await sessions.keyOf(token);
    if (apiKey && (await keys.identify(apiKey)))
      request.headers.authorization = `Bearer ${Buffer.from(apiKey).toString('latin1')}`;
  }

  fastify.addHook('onRequest', (request, reply, done) => {
    const token = request.headers.authorization ? undefined : sessionTokenOf(request);
    const endpoint = token && request.routeOptions.config.endpoint;
    // A session cannot renew itself: signing in takes the key.
    if (!token || !endpoint || endpoint.name === 'signIn') {
      done();
      return;
    }
    // Shared caches hold back on seeing an Authorization header, which this request came without.
    void reply.header('cache-control', 'no-store');
    presentKey(request, token).then(() => done(), done);
  });
}
