import type { FastifyReply, FastifyRequest } from 'fastify';
import type { ApiKeys } from '../keys/api-keys.js';
import { ANONYMOUS, type Caller } from '../keys/caller.js';
import { Problem } from '../problem.js';
import type { EndpointSpec } from './endpoint.js';
import { RateLimit } from './rate-limit.js';

/** Returns a promise only if the key had to be looked up. */
export type Admit = (
  request: FastifyRequest,
  reply: FastifyReply,
  spec: EndpointSpec,
) => Promise<void> | void;

export function apiKeyOf({ headers: { authorization } }: FastifyRequest): string | undefined {
  const key = authorization && /^Bearer +(.+)$/i.exec(authorization)?.[1];
  // Node reads header bytes as Latin-1, and a configured admin key may be any text.
  return key && /[\x80-\xff]/.test(key) ? Buffer.from(key, 'latin1').toString() : key;
}

function unauthorized(code: string, detail: string): Problem {
  return new Problem(401, code, detail, {
    field: 'Authorization',
    headers: { 'www-authenticate': 'Bearer' },
  });
}

/** Decides who may go on, before any body is read: the key, then the rate limit, then the role. */
export function createAdmission(keys: ApiKeys, requestsPerMinute: number): Admit {
  const limit = requestsPerMinute > 0 ? new RateLimit(requestsPerMinute) : undefined;

  function judge(
    known: Caller | null,
    ...[request, reply, { access, unlimited }]: Parameters<Admit>
  ): void {
    const caller = (request.caller = known ?? ANONYMOUS);
    if (caller.role !== 'admin' && !unlimited) limit?.spend(request, reply);

    if (!known && request.headers.authorization) {
      throw apiKeyOf(request)
        ? unauthorized('invalid_key', 'The API key is unknown or has been revoked.')
        : unauthorized('invalid_key', 'The Authorization header must read "Bearer <API key>".');
    }
    if (access === 'public') return;
    if (caller.role === 'anonymous') {
      throw unauthorized(
        'missing_key',
        'This needs an API key, sent as "Authorization: Bearer <key>".',
      );
    }
    if (!access.includes(caller.role)) {
      const detail = `This needs an ${access.join(' or ')} key; the role of the key sent is ${caller.role}.`;
      throw new Problem(403, 'wrong_role', detail);
    }
  }

  return (request, reply, spec) => {
    const apiKey = apiKeyOf(request);
    const known = apiKey ? keys.identify(apiKey) : null;
    if (known instanceof Promise) return known.then((found) => judge(found, request, reply, spec));
    judge(known, request, reply, spec);
    return undefined;
  };
}
