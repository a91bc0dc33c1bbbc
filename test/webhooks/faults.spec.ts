// WEBHOOK_EVENTS=10000 runs the long form.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { Api, registerAgent } from '../support/api.js';
import { createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { closeConsumers, subscribe } from './support/consumer.js';
import { range, rate } from './support/writing.js';

const EVENTS = Number(process.env.WEBHOOK_EVENTS ?? 2000);
const PATIENCE_MS = 240_000;
const MIB = 1024 * 1024;

let deployment: Deployment, api: Node, worker: Node;
let rater: Api, subjectId: string;

beforeAll(async () => {
  deployment = await createDeployment({
    ALLOW_PRIVATE_URLS: 'true',
    WEBHOOK_RETRY_SECONDS: Array(30).fill('0.1').join(),
    WEBHOOK_TIMEOUT_SECONDS: '5',
  });
  // The embedded database takes one process, which is then both.
  api = await deployment.start(deployment.databaseUrl ? ['serve', '--no-workers'] : ['serve']);
  worker = deployment.databaseUrl ? await deployment.start(['worker']) : api;
  rater = await registerAgent(api, { withWallet: false });
  subjectId = (await registerAgent(api, { withWallet: false })).id;
}, 180_000);

afterAll(async () => {
  closeConsumers();
  await deployment.remove();
});

it(
  `brings ${EVENTS} events to a consumer that fails 30% of the time, across a kill -9`,
  async () => {
    const dice = fc.sample(fc.noBias(fc.nat(9)), { seed: 8, numRuns: 1009 });
    let unsigned = 0;
    const types = ['reputation.rated'];
    const hook = await subscribe(api.admin, { types }, ({ body, headers }, response) => {
      try {
        new Webhook(hook.secret).verify(body, headers, { jsonParse: false });
      } catch {
        unsigned++;
      }
      if (hook.received.length === EVENTS / 2) worker.running.child.kill('SIGKILL');
      const roll = dice[hook.received.length % dice.length];
      return roll === 0 ? void response.destroy() : roll < 3 ? 500 : 204;
    });
    await hook.do('pause');
    const indexes = await rate(rater, subjectId, EVENTS / 2);
    // Half come from a replay and half as they are written.
    await hook.do('resume');
    if (worker !== api) indexes.push(...(await rate(rater, subjectId, EVENTS / 2)));
    await worker.running.ended;
    expect(hook.accepted.size).toBeLessThan(indexes.length);
    await worker.start();
    indexes.push(...(await rate(rater, subjectId, EVENTS - indexes.length)));

    await hook.accepts(indexes, PATIENCE_MS);
    await hook.is({ status: 'active', pending: 0, failed: 0 });
    expect({ accepted: hook.accepted.size, unsigned }).toEqual({ accepted: EVENTS, unsigned: 0 });
    expect(hook.received.length / EVENTS).toBeGreaterThan(1.3);
    expect(hook.received.length / EVENTS).toBeLessThan(1.6);
    await hook.do('delete');
  },
  PATIENCE_MS,
);

it('gives up on an answer that never comes, and sends each event once from several workers', async () => {
  const hanging = await subscribe(api.admin, { types: ['key.*'] }, () => {});
  await hanging.do('test');
  if (deployment.databaseUrl) await deployment.start(['worker']);
  const types = ['reputation.rated'];
  const hooks = await Promise.all(range(0, 4).map(() => subscribe(api.admin, { types })));
  const indexes = await rate(rater, subjectId, 250);
  for (const hook of hooks) {
    await hook.accepts(indexes);
    await hook.is({ pending: 0 });
    expect(hook.received).toHaveLength(indexes.length);
    await hook.do('delete');
  }
  expect((await hanging.attempts(1))[0]).toMatchObject({
    status: null,
    error: 'the endpoint did not finish answering within 5000 ms',
  });
}, 120_000);

it('holds no backlog in memory for stream readers that have stalled, nor waits for them to stop', async () => {
  const residentBytes = () =>
    1024 * Number(execFileSync('ps', ['-o', 'rss=', '-p', String(api.running.child.pid)]));
  await rate(rater, subjectId, 1000, 'x'.repeat(1000));
  const last = (await api.size()) - 1;
  const open = async () => {
    const request = get(`${api.url}/v1/events?from=0`, { headers: api.admin.headers });
    return (await once(request, 'response'))[0] as IncomingMessage;
  };
  const readAll = async (response: IncomingMessage) => {
    const chunks: string[] = [];
    for await (const chunk of response.setEncoding('utf8')) {
      chunks.push(chunk);
      if (chunks.slice(-2).join('').includes(`\nid: ${last}\ndata`)) break;
    }
    return chunks.join('');
  };
  const bytesEach = (await readAll(await open())).length;
  const before = residentBytes();

  const stalled = await Promise.all(range(0, 100).map(open));
  // Streams take turns, so by the end of these each stalled one has had its chance to send everything.
  await readAll(await open());
  await readAll(await open());
  const grown = residentBytes() - before;
  if (process.env.WEBHOOK_EVENTS)
    console.log({ dueMiB: (100 * bytesEach) / MIB, grownMiB: grown / MIB });
  expect(stalled.length * bytesEach).toBeGreaterThan(500 * MIB);
  expect(grown).toBeLessThan(100 * MIB);

  const ids = [...(await readAll(stalled[0])).matchAll(/^id: (\d+)\ndata/gm)];
  expect(ids.slice(0, last + 1).map(([, id]) => Number(id))).toEqual(range(0, last + 1));

  // A stop would wait 20 seconds for connections that stay open.
  for (const response of stalled) response.on('error', () => {});
  const stoppedAt = Date.now();
  expect((await api.stop()).code).toBe(0);
  expect(Date.now() - stoppedAt).toBeLessThan(19_000);
  for (const response of stalled) response.destroy();
}, 120_000);
