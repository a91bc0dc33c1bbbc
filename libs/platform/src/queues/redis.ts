import type { Redis } from 'ioredis';
import { messageOf, StartupError } from '../startup-error.js';

const PATIENCE_MS = 10_000;

/** A connection whose commands fail while Redis is away or silent, where ioredis would wait for ever. */
export async function connectRedis(
  url: string,
  onError: (error: Error) => void,
  patienceMs = PATIENCE_MS,
): Promise<Redis> {
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, {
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
    throw new StartupError(
      `Cannot reach Redis (${messageOf(cause ?? error)}). Check COUNTERFOIL_REDIS_URL.`,
    );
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
