import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import pg from 'pg';

export const ADMIN_KEY = randomBytes(24).toString('hex');

const postgresUrl = String(process.env.TEST_DATABASE_URL);
const cleanups: (() => unknown)[] = [];

export async function stopServers(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export async function askPostgres(sql: string, url = postgresUrl): Promise<string> {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client
    .query<string[]>({ text: sql, rowMode: 'array' })
    .finally(() => client.end());
  return rows[0]?.[0] ?? '';
}

export async function createDatabase(): Promise<string> {
  const name = `bench_${randomBytes(6).toString('hex')}`;
  await askPostgres(`CREATE DATABASE ${name}`);
  cleanups.push(() => askPostgres(`DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(`/${name}`, postgresUrl).href;
}

/** Runs a script that prints `{url}` once it is listening, and waits for a line with the member `ready`. */
async function start(
  script: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  ready = 'url',
): Promise<string> {
  const child = spawn(
    process.execPath,
    [fileURLToPath(new URL(script, import.meta.url)), ...args],
    {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const closed = once(child, 'close');
  cleanups.push(() => child.kill() && closed);
  const printed: Record<string, string | undefined> = {};
  for await (const line of createInterface(child.stdout)) {
    const { url, error, [ready]: isReady } = Object.assign(printed, JSON.parse(line) as object);
    if (url && isReady) return url;
    if (error) throw new Error(error);
  }
  throw new Error(`${script} did not start`);
}

export const startEmmett = (databaseUrl: string) => start('emmett-peer.js', [databaseUrl]);

export const CLI = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

export function createFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'counterfoil-bench-'));
  cleanups.push(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** With no database URL, they are for the embedded database. */
export const settingsFor = (databaseUrl: string | undefined, dataDir = createFolder()) => ({
  COUNTERFOIL_PORT: '0',
  COUNTERFOIL_DATA_DIR: dataDir,
  COUNTERFOIL_ADMIN_KEY: ADMIN_KEY,
  COUNTERFOIL_DATABASE_URL: databaseUrl,
  COUNTERFOIL_REDIS_URL: databaseUrl && process.env.TEST_REDIS_URL,
  COUNTERFOIL_RPC_URL: undefined,
  // Counted, but never reached.
  COUNTERFOIL_RATE_LIMIT: '100000000',
  COUNTERFOIL_LOG_LEVEL: 'warn',
});

export const startCounterfoil = (databaseUrl: string | undefined, dataDir?: string) =>
  start(CLI, ['serve', '--json'], settingsFor(databaseUrl, dataDir));

/** The same, once the demo has played. */
export const startDemo = (databaseUrl: string | undefined, dataDir: string) =>
  start(CLI, ['demo', '--json'], settingsFor(databaseUrl, dataDir), 'receiptFile');
