import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { certificateAdvice } from '../certificate-faults.js';
import { codeOf } from '../database/outage.js';
import { messageOf, StartupError } from '../startup-error.js';

const PATIENCE_MS = 10_000;

/** Left to itself, ioredis reads `REDISS://` as plain text, and tells no server name to a proxy. */
function tlsOf(url: string): { servername?: string } | undefined {
  const { protocol, hostname } = new URL(url);
  if (protocol !== 'rediss:') return undefined;
  return hostname.startsWith('[') || isIP(hostname) ? {} : { servername: hostname };
}

function adviceOn(error: unknown, overTls: boolean): string {
  const advice = certificateAdvice(error, "set NODE_EXTRA_CA_CERTS to its authority's PEM file");
  if (advice) return advice;
  const check = 'Check COUNTERFOIL_REDIS_URL.';
  // A port that disagrees about TLS hangs up, stays silent or breaks the handshake.
  if (!/RESET|TIMEDOUT|EPIPE|closed|ERR_SSL_/.test(codeOf(error) + messageOf(error))) return check;
  return overTls
    ? `${check} Its port must speak TLS, and ask for no client certificate (tls-auth-clients no).`
    : `${check} For a port that speaks TLS, begin it with rediss://.`;
}

/** A connection whose commands fail while Redis is away or silent, where ioredis would wait for ever. */
export async function connectRedis(
  url: string,
  onError: (error: Error) => void,
  patienceMs = PATIENCE_MS,
): Promise<Redis> {
  const { Redis } = await import('ioredis');
  const tls = tlsOf(url);
  const redis = new Redis(url, {
    tls,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    enableOfflineQueue: false,
    commandTimeout: patienceMs,
  });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  let memory: string;
  try {
    await redis.connect();
    memory = await redis.info('memory');
  } catch (error) {
    redis.disconnect();
    cause ??= error;
    throw new StartupError(`Cannot reach Redis (${messageOf(cause)}). ${adviceOn(cause, !!tls)}`);
  }
  // If Redis evicts the list that a job waits in, the job's own key keeps it from being added again.
  if (/^maxmemory:[1-9]/m.test(memory) && /^maxmemory_policy:allkeys/m.test(memory)) {
    redis.disconnect();
    throw new StartupError(
      'Redis may evict any key, which can strand a payout. Set its maxmemory-policy to noeviction.',
    );
  }
  return redis.on('error', onError);
}

/** A worker's commands must outlast an outage, so it gets a connection that waits. */
export const patientCopyOf = (redis: Redis): Redis =>
  redis.duplicate({ lazyConnect: false, enableOfflineQueue: true, commandTimeout: undefined });

export const answers = (redis: Redis): Promise<boolean> =>
  redis.ping().then(
    () => true,
    () => false,
  );
