// How fast webhooks reach local consumers, and what open event streams cost writers. The consumers
// and the readers run in this process, on the same cores as the server and Postgres.
import { once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { applyLoad, quantile } from './load.js';
import { ADMIN_KEY, createDatabase, startCounterfoil, stopServers } from './servers.js';
import { call, registerAgents, requestsFor, type Agent } from './workload.js';

const STREAMS = 1000;
const OPENED_AT_ONCE = 50;
const WRITERS = { name: 'writers', connections: 64, eventsPerRequest: 1 };
const BATCHES = { name: 'batches', connections: 1, eventsPerRequest: 100 };
const RATED = 'reputation.rated';

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '4' },
    deliveries: { type: 'string', default: '20000' },
    only: { type: 'string' },
    embedded: { type: 'boolean', default: false },
  },
});

const median = (values: number[]) => quantile(values, 0.5);
const whole = (value: number) => Math.round(value).toLocaleString('en-US');
const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

async function until(isDone: () => boolean, what: string): Promise<void> {
  const giveUpAt = performance.now() + 300_000;
  while (!isDone()) {
    if (performance.now() > giveUpAt) throw new Error(`gave up waiting for ${what}`);
    await sleep(5);
  }
}

/** The server's own CPU time, which other work on the machine distorts less than it does a rate. */
async function cpuMicros(url: string): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return 1e6 * Number(/^process_cpu_seconds_total (\S+)/m.exec(metrics)?.[1]);
}

/** Each endpoint is a path of its own, and a delivery counts once however often it comes. */
async function startConsumer() {
  const arrived = new Set<string>();
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      arrived.add(`${String(request.url)} ${String(request.headers['webhook-id'])}`);
      response.writeHead(204).end();
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  server.unref().on('connection', (socket) => socket.unref());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, arrived };
}

/** Timed from the first write to the last arrival, so the writes' own cost is in the rate. */
async function measureWebhooks(url: string, agents: Agent[], owners: (Agent | null)[]) {
  const consumer = await startConsumer();
  const ids: string[] = [];
  for (const [i, owner] of owners.entries()) {
    const endpoint = { url: `${consumer.url}/${i}`, types: [RATED], agentId: owner?.id };
    ids.push((await call<{ id: string }>(`${url}/v1/webhooks`, endpoint)).id);
  }
  // A rating concerns the agent that gives it and the one that gets it.
  const perRecord = owners[0] ? 2 : owners.length;
  const count = Math.ceil(Number(options.deliveries) / perRecord / BATCHES.eventsPerRequest);
  const batches = requestsFor(BATCHES, agents);

  const playRound = async () => {
    consumer.arrived.clear();
    const cpuBefore = await cpuMicros(url);
    const startedAt = performance.now();
    for (let i = 0; i < count; i++) {
      const { path = '', body = '' } = batches[i % batches.length] ?? {};
      await call(url + path, JSON.parse(body) as object);
    }
    const expected = count * BATCHES.eventsPerRequest * perRecord;
    await until(() => consumer.arrived.size >= expected, 'every delivery');
    const rate = (1000 * expected) / (performance.now() - startedAt);
    return { rate, cpu: ((await cpuMicros(url)) - cpuBefore) / expected };
  };
  const rounds: { rate: number; cpu: number }[] = [];
  while (rounds.length < Number(options.rounds)) rounds.push(await playRound());
  for (const id of ids) await call(`${url}/v1/webhooks/${id}/delete`, {});
  return [rounds.map(({ rate }) => rate), rounds.map(({ cpu }) => cpu)].map(median).map(whole);
}

interface Reader {
  query: string;
  apiKey: string;
}

async function openStreams(url: string, readers: Reader[]) {
  const responses: IncomingMessage[] = [];
  const tally = { events: 0, lost: 0 };
  const open = async ({ query, apiKey }: Reader) => {
    const headers = { authorization: `Bearer ${apiKey}` };
    const request = get(`${url}/v1/events?${query}`, { headers, agent: false });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`a stream got ${String(response.statusCode)}`);
    response.on('error', () => undefined).on('close', () => tally.lost++);
    // An event's data ends with a brace, and JSON holds no other line break.
    let lastByte = 0;
    response.on('data', (chunk: Buffer) => {
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1))
        if ((chunk[at - 1] ?? lastByte) === 125) tally.events++;
      lastByte = chunk.at(-1) ?? 0;
    });
    responses.push(response);
  };
  for (let i = 0; i < readers.length; i += OPENED_AT_ONCE)
    await Promise.all(readers.slice(i, i + OPENED_AT_ONCE).map(open));
  return { tally, close: () => responses.forEach((response) => response.destroy()) };
}

/** Rounds with and without the streams are interleaved, because rates drift. */
async function measureStreams(url: string, agents: Agent[], readers: Reader[], perRecord: number) {
  const size = async () => (await call<{ size: number }>(`${url}/v1/log`)).size;
  const load = { ...WRITERS, url, requests: requestsFor(WRITERS, agents) };
  const write = async (seconds = Number(options.seconds)) => {
    const [cpuBefore, before] = [await cpuMicros(url), await size()];
    const { perSecond } = await applyLoad({ ...load, seconds });
    const records = (await size()) - before;
    return { perSecond, records, cpu: ((await cpuMicros(url)) - cpuBefore) / records };
  };
  const playRound = async () => {
    await write(1);
    const alone = await write();
    const { tally, close } = await openStreams(url, readers);
    const beside = await write();
    const { events, lost } = tally;
    close();
    if (lost > 0) throw new Error(`${lost} streams ended early`);
    await until(() => tally.lost === readers.length, 'the streams to close');
    return { alone, beside, events };
  };

  // Until the code is compiled, whichever load comes second looks faster.
  await write();
  const rounds: Awaited<ReturnType<typeof playRound>>[] = [];
  while (rounds.length < Number(options.rounds)) rounds.push(await playRound());
  const figure = (of: (round: (typeof rounds)[number]) => number) => median(rounds.map(of));
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
  return [
    whole(figure(({ alone }) => alone.perSecond)),
    percent(figure(({ alone, beside }) => 1 - beside.perSecond / alone.perSecond)),
    percent(figure(({ alone, beside }) => 1 - alone.cpu / beside.cpu)),
    whole(figure(({ events }) => events / Number(options.seconds))),
    perRecord ? percent(figure(({ events, beside }) => events / beside.records / perRecord)) : '',
  ];
}

try {
  process.env.COUNTERFOIL_ALLOW_PRIVATE_URLS = 'true';
  const url = await startCounterfoil(options.embedded ? undefined : await createDatabase());
  const agents = await registerAgents(url);
  console.log(`${cpus().length} x ${String(cpus()[0]?.model)}, Node ${process.version}`);
  console.log(`Medians of ${options.rounds} rounds`);

  if (options.only !== 'webhooks') {
    console.log();
    row(
      `${whole(STREAMS)} streams`,
      'Writes a second alone',
      'Writes lost',
      'Share of server CPU',
      'Events sent a second',
      'Of those due',
    );
    row('---', '--:', '--:', '--:', '--:', '--:');
    const all = (query: string) => Array<Reader>(STREAMS).fill({ query, apiKey: ADMIN_KEY });
    const own = agents.map(({ id, apiKey }) => ({ query: `agentId=${id}&types=${RATED}`, apiKey }));
    for (const [name, readers, perRecord] of [
      ['Of a type that is not written', all('types=purchase.*'), 0],
      ["Each of one agent's records", own, 2],
      ['Each of every record', all(`types=${RATED}`), STREAMS],
    ] as const)
      row(name, ...(await measureStreams(url, agents, readers, perRecord)));
  }
  if (options.only !== 'streams') {
    console.log();
    row('Webhook endpoints', 'Deliveries a second', 'Server CPU for each, µs');
    row('---', '--:', '--:');
    for (const [name, owners] of [
      ["The operator's one", [null]],
      ["The operator's ten", Array<null>(10).fill(null)],
      [`One for each of ${whole(agents.length)} agents`, agents],
    ] as const)
      row(name, ...(await measureWebhooks(url, agents, [...owners])));
  }
} finally {
  await stopServers();
}
