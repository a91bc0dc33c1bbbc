import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createFolder } from './servers.js';

export interface Request {
  path: string;
  apiKey: string;
  body: string;
}

export interface Sample {
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
  /** Answers that were not a success. */
  refused: number;
}

export interface Load {
  url: string;
  seconds: number;
  connections: number;
  /** Sent in turn, over and over. */
  requests: Request[];
  /** Gives each request an Idempotency-Key of its own. */
  keyed?: boolean;
  /** Sends this many a second, whatever comes back. Without it, a refusal ends the benchmark. */
  offered?: number;
  /** Work that the load left behind. Its time counts against the rate. */
  finish?: () => Promise<unknown>;
}

const SCRIPT = fileURLToPath(new URL('../replay.lua', import.meta.url));

export function quantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(fraction * (values.length - 1))] ?? NaN;
}

/** Keeps every connection busy through wrk, which takes little from the cores that it shares. */
export async function applyLoad(load: Load): Promise<Sample> {
  const { url, seconds, connections, requests, keyed, offered, finish } = load;
  const file = join(createFolder(), 'requests');
  writeFileSync(
    file,
    requests.map(({ path, apiKey, body }) => `${path}\t${apiKey}\t${body}\n`).join(''),
  );
  const args = [
    ...['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '30s', '-s', SCRIPT, url],
    ...['--', file, ...(keyed ? [crypto.randomUUID()] : [])],
  ];
  const env = { ...process.env, PER_SECOND: offered?.toString() };
  const { stdout } = await promisify(execFile)('wrk', args, { env });
  const [answered = 0, refused = 0, errors = 0, ms = 0, p50Ms = 0, p99Ms = 0] = JSON.parse(
    stdout.slice(stdout.lastIndexOf('[')),
  ) as number[];
  if (errors > 0 || (refused > 0 && !offered))
    throw new Error(`${url}: ${refused} refusals and ${errors} errors`);

  const endedAt = performance.now();
  await finish?.();
  const perSecond = (1000 * (answered - refused)) / (ms + performance.now() - endedAt);
  return { perSecond, p50Ms, p99Ms, refused };
}
