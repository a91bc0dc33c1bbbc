// Durable appends a second over HTTP, beside Emmett on the same Postgres. Rounds are interleaved,
// and a ratio is the median of the rounds' ratios, because rates drift from one minute to the next.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { applyLoad, quantile, type Sample } from './load.js';
import {
  askPostgres,
  createDatabase,
  startCounterfoil,
  startEmmett,
  stopServers,
} from './servers.js';
import {
  call,
  registerAgents,
  requestsFor,
  SCENARIOS,
  type Agent,
  type Scenario,
} from './workload.js';

const WARM_UP_SECONDS = 2;

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '4' },
    embedded: { type: 'boolean', default: false },
  },
});

const median = (values: number[]) => quantile(values, 0.5);
const whole = (value: number) => Math.round(value).toLocaleString('en-US');

async function compare(
  scenario: Scenario,
  urls: { ours: string; theirs: string },
  agents: Agent[],
): Promise<string> {
  const load = {
    connections: scenario.connections,
    keyed: scenario.keyed,
    requests: requestsFor(scenario, agents),
  };
  const scoresAreFresh = () => call(`${urls.ours}/v1/agents/${String(agents[0]?.id)}?fresh=true`);
  const playRound = async (seconds: number) => ({
    ours: await applyLoad({ ...load, seconds, url: urls.ours, finish: scoresAreFresh }),
    theirs: await applyLoad({ ...load, seconds, url: urls.theirs }),
  });

  await playRound(WARM_UP_SECONDS);
  const rounds: Record<'ours' | 'theirs', Sample>[] = [];
  while (rounds.length < Number(options.rounds))
    rounds.push(await playRound(Number(options.seconds)));

  const figure = (side: 'ours' | 'theirs', name: keyof Sample) =>
    median(rounds.map((round) => round[side][name]));
  const rate = (side: 'ours' | 'theirs') =>
    whole(figure(side, 'perSecond') * scenario.eventsPerRequest);
  const latency = (side: 'ours' | 'theirs') =>
    `${figure(side, 'p50Ms').toFixed(1)} / ${figure(side, 'p99Ms').toFixed(1)}`;
  const ratio = median(rounds.map(({ ours, theirs }) => ours.perSecond / theirs.perSecond));
  return `| ${[scenario.name, rate('ours'), rate('theirs'), `${ratio.toFixed(2)}x`, latency('ours'), latency('theirs')].join(' | ')} |`;
}

async function bytesPerEvent(databaseUrl: string, table: string): Promise<string> {
  return whole(
    Number(
      await askPostgres(
        `SELECT pg_database_size(current_database()) / count(*) FROM ${table}`,
        databaseUrl,
      ),
    ),
  );
}

try {
  const databases = {
    ours: options.embedded ? undefined : await createDatabase(),
    theirs: await createDatabase(),
  };
  const urls = {
    ours: await startCounterfoil(databases.ours),
    theirs: await startEmmett(databases.theirs),
  };
  const agents = await registerAgents(urls.ours);

  const durability = `fsync ${await askPostgres('SHOW fsync')}, synchronous_commit ${await askPostgres('SHOW synchronous_commit')}`;
  console.log(
    `${cpus().length} x ${String(cpus()[0]?.model)}, Node ${process.version}, Postgres ${await askPostgres('SHOW server_version')} (${durability})`,
  );
  console.log(
    `Medians of ${options.rounds} rounds of ${options.seconds} s${options.embedded ? ', Counterfoil on its embedded database' : ''}\n`,
  );
  console.log(
    '| Events a second | Counterfoil | Emmett | Ratio | Our p50 / p99 ms | Its p50 / p99 ms |',
  );
  console.log('| --- | --: | --: | --: | --: | --: |');
  // A lone writer would take most of its rounds to get either server's code compiled.
  const requests = requestsFor({ name: 'warm-up', connections: 64, eventsPerRequest: 1 }, agents);
  for (const url of Object.values(urls))
    await applyLoad({ url, requests, connections: 64, seconds: 2 * WARM_UP_SECONDS });
  for (const scenario of SCENARIOS) console.log(await compare(scenario, urls, agents));
  if (databases.ours) {
    console.log(
      `\nBytes stored an event: Counterfoil ${await bytesPerEvent(databases.ours, 'records')}, Emmett ${await bytesPerEvent(databases.theirs, 'emt_messages')}`,
    );
  }
} finally {
  await stopServers();
}
