// RepID on a large ledger, through the API: how soon an event shows, and what an epoch costs.
// It reads the server's memory from /proc, so it needs Linux.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { quantile } from './load.js';
import { seededPicker } from './random.js';
import { createDatabase, startCounterfoil, stopServers } from './servers.js';
import { call, type Agent } from './workload.js';

const BATCH = 1000;
const SAMPLES = 40;

const { values: options } = parseArgs({
  options: {
    agents: { type: 'string', default: '100000' },
    ratings: { type: 'string', default: '1000000' },
    // The percentage of ratings that come from vouched agents. Only those are kept.
    heard: { type: 'string', default: '100' },
    embedded: { type: 'boolean', default: false },
  },
});
const agentCount = Number(options.agents);
const vouchedCount = agentCount / 100;

const below = seededPicker();

async function repeat(count: number, atOnce: number, act: (turn: number) => Promise<unknown>) {
  let next = 0;
  const work = async () => {
    while (next < count) await act(next++);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
}

async function msOf(act: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await act();
  return performance.now() - start;
}

const report = (what: string, figure: string) => console.log(`| ${what} | ${figure} |`);
const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
const spread = (samples: number[]) =>
  `median ${quantile(samples, 0.5).toFixed(0)} ms, worst ${quantile(samples, 1).toFixed(0)} ms`;

function peakMemory(): string {
  const server = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim();
  const kilobytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server}/status`, 'utf8'))?.[1];
  return `${Math.round(Number(kilobytes) / 1024)} MB`;
}

try {
  const url = await startCounterfoil(options.embedded ? undefined : await createDatabase());
  const ids: string[] = [];
  const register = async (name: string) => (await call<Agent>(`${url}/v1/agents`, { name })).id;
  const scoreOf = async (id: string | undefined, fresh = false) =>
    (await call<{ repid: { score: number } }>(`${url}/v1/agents/${String(id)}?fresh=${fresh}`))
      .repid.score;
  const rating = (
    heard: boolean,
    agentId = ids[vouchedCount + below(agentCount - vouchedCount)],
  ) => ({
    fromAgentId: ids[below(vouchedCount) + (heard ? 0 : agentCount)],
    agentId,
    rating: below(101),
  });

  await repeat(agentCount + vouchedCount, 32, async (i) => (ids[i] = await register(`agent ${i}`)));
  await repeat(vouchedCount, 32, (i) => call(`${url}/v1/agents/${String(ids[i])}/vouch`, {}));
  const loading = await msOf(async () => {
    await repeat(Number(options.ratings) / BATCH, 4, () =>
      call(`${url}/v1/reputation-events/batch`, {
        events: Array.from({ length: BATCH }, () => rating(below(100) < Number(options.heard))),
      }),
    );
    await scoreOf(ids[0], true);
  });
  report(
    `${options.ratings} ratings recorded and scored, ${options.heard}% heard`,
    seconds(loading),
  );

  const delays: number[] = [];
  await repeat(SAMPLES, 1, async (i) => {
    const id = await register(`newcomer ${i}`);
    await sleep(below(250));
    const show = async () => {
      await call(`${url}/v1/reputation-events`, { ...rating(true, id), rating: 100 });
      while ((await scoreOf(id)) === 200) await sleep(5);
    };
    delays.push(await msOf(show));
  });
  report('A rating shows, without `fresh`', spread(delays));

  for (const route of ['explanation', 'passport', '../../leaderboard']) {
    const times: number[] = [];
    const read = () => call(`${url}/v1/agents/${String(ids[below(agentCount)])}/${route}`);
    await repeat(SAMPLES, 1, async () => times.push(await msOf(read)));
    report(route.replace('../../', ''), spread(times));
  }
  report('Peak memory before the epoch', peakMemory());

  let running = true;
  const probe = async (act: () => Promise<unknown>) => {
    const times: number[] = [];
    while (running) {
      times.push(await msOf(act));
      await sleep(20);
    }
    return spread(times);
  };
  const [epoch, reads, writes] = await Promise.all([
    msOf(async () => {
      await call(`${url}/v1/epochs`, {});
      await scoreOf(ids[0], true);
    }).finally(() => (running = false)),
    probe(() => scoreOf(ids[below(agentCount)])),
    probe(() => call(`${url}/v1/reputation-events`, rating(true))),
  ]);
  report('An epoch', seconds(epoch));
  report('Reads during it', reads);
  report('Writes during it', writes);
  report('Peak memory', peakMemory());

  const withdrawal = await msOf(async () => {
    await call(`${url}/v1/agents/${String(ids[0])}/unvouch`, {});
    await scoreOf(ids[0], true);
  });
  report('A withdrawn vouch shows', seconds(withdrawal));

  const { size } = await call<{ size: number }>(`${url}/v1/log`);
  const rebuild = await msOf(() => call(`${url}/v1/views/rebuild`, { view: 'repid' }));
  report('A rebuild, with that epoch', `${Math.round((1000 * size) / rebuild)} records a second`);
} finally {
  await stopServers();
}
