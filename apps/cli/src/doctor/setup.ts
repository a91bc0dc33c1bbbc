import { X509Certificate } from 'node:crypto';
import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { migrations } from '#migrations';
import {
  createLogger,
  Database,
  describeStray,
  messageOf,
  readTls,
  strayVariables,
  type Config,
} from '#platform';
import { tryRedis } from '../preflight.js';

const DAY_MS = 86_400_000;

export function settings(): string {
  const strays = strayVariables(process.env);
  if (strays.length > 0) throw new Error(strays.map(describeStray).join(' '));
  return 'Every COUNTERFOIL_ variable is known and well formed.';
}

export function dataFolder({ dataDir }: Config): string {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(join(nearest, '/'), constants.W_OK | constants.X_OK);
  } catch (error) {
    throw new Error(
      `Cannot write to it (${messageOf(error)}). Set COUNTERFOIL_DATA_DIR to a folder that you own.`,
      { cause: error },
    );
  }
  if (nearest !== dataDir) return `${dataDir} will be created.`;
  const keys = join(dataDir, 'keys');
  const isShared = (path: string) => (statSync(path).mode & 0o077) !== 0;
  const isExposed =
    process.platform !== 'win32' &&
    existsSync(keys) &&
    isShared(keys) &&
    readdirSync(keys).some((name) => isShared(join(keys, name)));
  if (isExposed) throw new Error(`Other users can reach its keys. Run: chmod -R go= ${keys}`);
  return `${dataDir} is writable, and its keys are private.`;
}

export function certificate(config: Config): string {
  const { validTo } = new X509Certificate(readTls(config)?.cert ?? '');
  const days = Math.floor((Date.parse(validTo) - Date.now()) / DAY_MS);
  if (days < 0) throw new Error(`It expired on ${validTo}. Renew it, and restart.`);
  return `It matches its key, and is valid for ${days} more days.`;
}

export function postgres(url: string): Promise<string> {
  return Database.visit(url, createLogger('silent'), async (database) => {
    const [server] = await database.query<{
      version: string;
      fsync: string;
      mayCreate: boolean;
    }>(
      `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
         has_schema_privilege(current_schema(), 'CREATE') AND NOT pg_is_in_recovery() AS "mayCreate",
         current_setting('fsync') AS fsync`,
    );
    if (!server?.mayCreate)
      throw new Error('This user cannot create tables there. Name the primary, and its owner.');
    if (server.fsync === 'off')
      throw new Error('Turn fsync on, or a crash can lose records that have receipts.');
    const pending = migrations.length - (await database.appliedMigrations()).length;
    const schema =
      pending > 0 ? `the next start applies ${pending} migrations` : 'the schema is current';
    return `Postgres ${server.version} answers, and ${schema}.`;
  });
}

export async function redis(url: string): Promise<string> {
  await tryRedis(url);
  return 'Redis answers.';
}
