// The server's memory through a long load, and what it does when it is offered twice what it can take.
import { Agent as Connections, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { applyLoad, quantile, type Request } from './load.js';
import { createDatabase, startCounterfoil, stopServers } from './servers.js';
import { registerAgents, requestsFor } from './workload.js';

const { values: options } = parseArgs({ options: { minutes: { type: 'string', default: '10' } } });
const SINGLES = { name: 'singles', connections: 64, eventsPerRequest: 1 };
const BATCHES = { name: 'batches', connections: 8, eventsPerRequest: 100 };
const CROWD = { ...SINGLES, connections: 512 };
const OVERLOAD_SECONDS = 15;

const whole = (value: number) => Math.round(value).toLocaleString('en-US');

/** The most that the server's process holds while `work` runs, looked at twice a second. */
async function withPeakMb<Result>(url: string, work: Promise<Result>): Promise<[Result, number]> {
  const ended = work.then(() => true);
  let peak = 0;
  do {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    peak = Math.max(peak, Number(/^\w*process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]));
  } while (!(await Promise.race([ended, sleep(500, false)])));
  return [await work, peak / 1e6];
}

/** Sends at a fixed rate, whatever comes back. wrk cannot: it waits for each answer. */
async function offer(url: string, requests: Request[], perSecond: number) {
  const agent = new Connections({ keepAlive: true });
  const send = ({ path, apiKey, body }: Request) =>
    new Promise<{ status: number; ms: number }>((resolve, reject) => {
      const sentAt = performance.now();
      const headers = { 'content-type': 'application/json', authorization: `Bearer ${apiKey}` };
      request(url + path, { method: 'POST', agent, headers }, (response) => {
        const status = Number(response.statusCode);
        response.resume().on('end', () => resolve({ status, ms: performance.now() - sentAt }));
      })
        .on('error', reject)
        .end(body);
    });
  const startedAt = performance.now();
  const seconds = () => (performance.now() - startedAt) / 1000;
  const sent = [];
  while (seconds() < OVERLOAD_SECONDS) {
    await sleep(5);
    while (sent.length < seconds() * perSecond)
      sent.push(send(requests[sent.length % requests.length] as Request));
  }
  const answers = await Promise.all(sent);
  agent.destroy();
  const taken = answers.filter(({ status }) => status === 201);
  const shed = answers.filter(({ status }) => status === 503).length;
  if (taken.length + shed < answers.length) throw new Error('a request was neither taken nor shed');
  const p99Ms = quantile(
    taken.map(({ ms }) => ms),
    0.99,
  );
  return { perSecond: taken.length / seconds(), shedShare: shed / answers.length, p99Ms };
}

try {
  const url = await startCounterfoil(await createDatabase());
  const agents = await registerAgents(url);
  const load = (scenario: typeof SINGLES, seconds: number) =>
    applyLoad({ ...scenario, url, seconds, requests: requestsFor(scenario, agents) });

  await load(BATCHES, 3);
  const capacity = (await load(BATCHES, 10)).perSecond;
  const [over, overMb] = await withPeakMb(
    url,
    offer(url, requestsFor(BATCHES, agents), 2 * capacity),
  );
  console.log(
    `Offered twice its ${whole(capacity)} batches a second, it took ${whole(over.perSecond)} (${(over.perSecond / capacity).toFixed(2)}x) with a p99 of ${whole(over.p99Ms)} ms, shed ${whole(100 * over.shedShare)}%, and held ${whole(overMb)} MB.\n`,
  );

  // No client on these cores could offer twice the single writes, so more of them wait at once.
  await load(SINGLES, 3);
  const [usual, crowded] = [await load(SINGLES, 10), await load(CROWD, 10)];
  console.log(
    `With ${CROWD.connections} clients instead of ${SINGLES.connections}, it took ${whole(crowded.perSecond)} single writes a second (${(crowded.perSecond / usual.perSecond).toFixed(2)}x) with a p99 of ${whole(crowded.p99Ms)} ms.\n`,
  );

  console.log(
    '| Minute | Single writes a second | Events a second in batches | Peak MB |\n| --: | --: | --: | --: |',
  );
  for (let minute = 1; minute <= Number(options.minutes); minute++) {
    const [singles, singlesMb] = await withPeakMb(url, load(SINGLES, 50));
    const [batches, batchesMb] = await withPeakMb(url, load(BATCHES, 10));
    const figures = [
      singles.perSecond,
      batches.perSecond * BATCHES.eventsPerRequest,
      Math.max(singlesMb, batchesMb),
    ];
    console.log(`| ${minute} | ${figures.map(whole).join(' | ')} |`);
  }
} finally {
  await stopServers();
}
