// The server's memory through a long load, and what it does when it is offered twice what it can take.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { applyLoad, quantile } from './load.js';
import { createDatabase, startCounterfoil, stopServers } from './servers.js';
import { registerAgents, requestsFor } from './workload.js';

const { values: options } = parseArgs({ options: { minutes: { type: 'string', default: '10' } } });
const SINGLES = { name: 'singles', connections: 64, eventsPerRequest: 1 };
const BATCHES = { name: 'batches', connections: 8, eventsPerRequest: 100 };
const CROWD = { ...SINGLES, connections: 512 };
/** Enough that one is always free to send. */
const FLOOD = { ...BATCHES, connections: 900 };
const OVERLOAD = { rounds: 3, seconds: 8 };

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

try {
  const url = await startCounterfoil(await createDatabase());
  const agents = await registerAgents(url);
  const load = (scenario: typeof SINGLES, seconds: number, offered?: number) =>
    applyLoad({ ...scenario, url, seconds, offered, requests: requestsFor(scenario, agents) });

  await load(BATCHES, 3);
  console.log(
    '| Batches a second, 8 clients | Offered | Taken | Kept | Refused | p99 ms | Peak MB |\n| --: | --: | --: | --: | --: | --: | --: |',
  );
  const kept = [];
  for (let round = 0; round < OVERLOAD.rounds; round++) {
    const capacity = (await load(BATCHES, OVERLOAD.seconds)).perSecond;
    const [over, mb] = await withPeakMb(url, load(FLOOD, OVERLOAD.seconds, 2 * capacity));
    const rates = [capacity, 2 * capacity, over.perSecond].map(whole);
    const rest = [over.refused / OVERLOAD.seconds, over.p99Ms, mb].map(whole);
    kept.push(over.perSecond / capacity);
    console.log(`| ${[...rates, kept.at(-1)?.toFixed(2), ...rest].join(' | ')} |`);
    // What was still queued must not count against the next round.
    await load(BATCHES, 2);
  }
  console.log(
    `\nAt twice its capacity it kept ${quantile(kept, 0.5).toFixed(2)} of its throughput.\n`,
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
