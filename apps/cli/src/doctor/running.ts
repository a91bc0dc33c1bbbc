import type { Config } from '#platform';
import type { Health } from '#schemas';
import { tryPort } from '../preflight.js';
import type { Remote } from '../remote.js';

/** Views take this many in about a second. */
const MAX_LAG_RECORDS = 20_000;

export async function freePort(config: Config): Promise<string> {
  await tryPort(config);
  return `Port ${config.port} is free on ${config.host}.`;
}

export function writes({ status, detail }: Health, url: string): string {
  if (status !== 'ok') throw new Error(`It refuses writes. ${detail ?? ''}`);
  return `${url} is ready, and takes writes.`;
}

/** From the metrics, which need no key. */
export async function work(server: Remote): Promise<string> {
  const text = await (await server.expect('/metrics')).text();
  const highest = (gauge: string) => {
    const lines = text.matchAll(new RegExp(`^counterfoil_${gauge}(?:\\{.*\\})? (.+)$`, 'gm'));
    const values = [...lines].map(([, value]) => Number(value));
    if (values.length === 0) throw new Error(`The server gave no counterfoil_${gauge}.`);
    return Math.max(...values);
  };
  const workers = highest('workers');
  if (workers === 0)
    throw new Error('No worker is running, so nothing is settled. Start "counterfoil worker".');
  const [failing, lag] = [highest('work_failing'), highest('projection_lag_records')];
  if (failing > 0) throw new Error(`Jobs that are failing: ${failing}. GET /v1/queues says why.`);
  if (lag > MAX_LAG_RECORDS) throw new Error(`A view is ${lag} records behind the log.`);
  return `Workers: ${workers}. No job is failing, and the views keep up.`;
}
