import { once } from 'node:events';
import { createServer } from 'node:net';
import { cannotListen, connectRedis, readTls, type Config } from '#platform';

export async function tryPort(config: Config): Promise<void> {
  const server = createServer((socket) => socket.destroy()).listen(config.port, config.host);
  await once(server, 'listening').catch((error: unknown) => {
    throw cannotListen(config, error);
  });
  await once(server.close(), 'close');
}

export async function tryRedis(url: string): Promise<void> {
  (await connectRedis(url, () => undefined)).disconnect();
}

/**
 * Tries what a start needs last. By then it would have migrated the database, paid for an escrow
 * and shown the admin key for the only time.
 */
export async function preflight(
  config: Config,
  { api, workers }: { api: boolean; workers: boolean },
): Promise<void> {
  if (api) {
    readTls(config);
    await tryPort(config);
  }
  if (workers && config.redisUrl) await tryRedis(config.redisUrl);
}
