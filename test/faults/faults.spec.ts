// FAULTS=200 npm test -- test/faults runs the long form. FAULT_SEED picks another order of faults.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { registerAgent } from '../support/api.js';
import { runCli } from '../support/cli.js';
import { ADMIN_KEY, createDeployment, Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { Disk, isInstalled, Postgres, startRedis, startRelay } from './infrastructure.js';
import { SEED, Traffic } from './traffic.js';

const FAULTS = Number(process.env.FAULTS ?? 7);
jest.setTimeout(180_000 + FAULTS * 20_000);

const hasServers =
  process.platform === 'linux' && ['initdb', 'postgres', 'redis-server'].every(isInstalled);
if (!hasServers)
  process.stderr.write(
    'Skipped the faults of a cluster: they need Linux, with initdb and redis-server on PATH.\n',
  );

/** Every kind once in a shuffled round, and then again, so that a short run misses none. */
function schedule(kinds: string[], count: number) {
  const rounds = fc.sample(fc.shuffledSubarray(kinds, { minLength: kinds.length }), {
    seed: SEED,
    numRuns: Math.ceil(count / kinds.length),
  });
  const delays = fc.sample(fc.nat(150), { seed: SEED, numRuns: count });
  return delays.map((delayMs, i) => ({ kind: rounds.flat()[i], delayMs }));
}

async function survive(
  nodes: Node[],
  faults: Record<string, (turn: number) => Promise<unknown>>,
  count: number,
) {
  const traffic = await Traffic.start([...nodes]);
  let last = 'none';
  try {
    for (const [turn, { kind, delayMs }] of schedule(Object.keys(faults), count).entries()) {
      await traffic.flows();
      await sleep(delayMs);
      last = `${turn + 1} (${kind})`;
      await faults[kind](turn);
    }
    await traffic.flows();
    await traffic.finish();
    process.stderr.write(
      `Survived ${count} faults with FAULT_SEED=${SEED}: ${JSON.stringify(await traffic.verify())}\n`,
    );
  } catch (error) {
    const logs = nodes.map((node) => node.running.output.stderr.slice(-2000)).join('\n');
    throw new Error(`Failed with FAULT_SEED=${SEED}, after fault ${last}.\n${logs}`, {
      cause: error,
    });
  } finally {
    traffic.abandon();
  }
}

(hasServers ? describe : describe.skip)(
  'two API nodes and a worker on one Postgres and one Redis',
  () => {
    let disk, postgres, redis, relays, nodes, worker;

    beforeAll(async () => {
      disk = new Disk();
      [postgres, redis] = [await Postgres.create(join(disk.path, 'postgres')), await startRedis()];
      relays = [await startRelay(postgres.port), await startRelay(redis.port)];
      const settings = {
        PORT: '0',
        ADMIN_KEY,
        RATE_LIMIT: '0',
        DATA_DIR: join(disk.path, 'data'),
        DATABASE_URL: `postgres://postgres@127.0.0.1:${relays[0].port}/postgres`,
        REDIS_URL: `redis://127.0.0.1:${relays[1].port}`,
      };
      nodes = [0, 1].map(() => new Node(['serve', '--no-workers'], settings));
      worker = new Node(['worker'], settings);
      // All at once, on an empty database and an empty folder.
      await Promise.all([...nodes, worker].map((node) => node.start()));
    }, 180_000);

    afterAll(async () => {
      disk.free();
      await Promise.all([...nodes, worker].map((node) => node.stop('SIGKILL')));
      for (const part of [...relays, redis, postgres]) await part.stop();
      disk.remove();
    });

    /** Work that only the worker can finish, queued just before a fault. */
    const minting = [];
    async function askForIdentity() {
      const { id } = await eventually(() => registerAgent(nodes[0]));
      await eventually(() => nodes[1].admin.write(`/v1/agents/${id}/identity`));
      minting.push(id);
    }

    it(`lose, double and fork nothing through ${FAULTS} faults`, async () => {
      const faults = {
        'kill an API node': (turn) => nodes[turn % 2].restart('SIGKILL'),
        'kill the worker': () => askForIdentity().then(() => worker.restart('SIGKILL')),
        'kill Postgres': () => postgres.kill().then(() => postgres.revive()),
        'cut connections': async () => relays.forEach((relay) => relay.cut()),
        'lose answers, then cut': async () => {
          relays[0].dropAnswers();
          await sleep(200);
          relays[0].cut();
        },
        'flush Redis': () => askForIdentity().then(() => redis.flush()),
        'fill the disk': async () => {
          disk.fill();
          await sleep(1500);
          disk.free();
          await postgres.revive();
        },
      };
      if (!disk.canFill) {
        process.stderr.write('Skipped the full disk: it needs the right to mount a tmpfs.\n');
        delete faults['fill the disk'];
      }
      await survive(nodes, faults, FAULTS);

      expect([...nodes, worker].map((node) => node.running.child.exitCode)).toEqual([
        null,
        null,
        null,
      ]);
      const tokenOf = (id) =>
        eventually(async () => {
          const { identity } = await nodes[0].stranger.read(`/v1/agents/${id}?fresh=true`);
          expect(identity.status).toBe('MINTED');
          return Number(identity.tokenId);
        }, 120_000);
      // Token ids count up from 0, so a second mint for anyone would leave a hole.
      expect((await Promise.all(minting.map(tokenOf))).sort((a, b) => a - b)).toEqual(
        minting.map((_, i) => i),
      );
      const { verifierKey } = await nodes[0].stranger.read('/v1/log');
      expect(
        await runCli([
          'audit',
          nodes[1].url,
          '--key',
          verifierKey,
          '--state',
          join(disk.path, 'audited'),
        ]),
      ).toMatchObject({ code: 0 });
    });

    it('shed what they cannot queue, and answer what they took before SIGTERM ends them', async () => {
      const [node, other] = nodes;
      const [rater, rated] = [await registerAgent(node), await registerAgent(node)];
      const size = await node.size();
      const blocker = await postgres.connect();
      await blocker.query('BEGIN; SELECT FROM log_head FOR UPDATE');

      const batch = { events: Array(1000).fill({ agentId: rated.id, rating: 50 }) };
      const answered = [];
      // One that arrives after the stop is never connected.
      const sending = Promise.allSettled(
        Array.from({ length: 45 }, () =>
          rater.post('/v1/reputation-events/batch', batch).then((answer) => answered.push(answer)),
        ),
      );
      await eventually(() => expect(answered.length).toBeGreaterThanOrEqual(4));

      const stopping = node.stop();
      await eventually(() => expect(node.stranger.get('/health')).rejects.toThrow());
      await blocker.end();
      await sending;
      const taken = answered.filter(({ status }) => status === 201);
      const refusals = answered
        .filter(({ status }) => status !== 201)
        .map(({ body, headers }) => [body.status, body.code, headers.get('retry-after')].join());
      expect(new Set(refusals)).toEqual(new Set(['503,overloaded,1']));
      expect(taken.length).toBeGreaterThan(20);
      expect([(await stopping).code, await other.size()]).toEqual([0, size + 1000 * taken.length]);
    });
  },
);

describe('the default single process', () => {
  it('loses nothing acknowledged to kill -9', async () => {
    const deployment = await createDeployment({}, { embedded: true });
    try {
      const server = await deployment.start();
      await survive(
        [server],
        { 'kill the process': () => server.restart('SIGKILL') },
        Math.max(2, Math.round(FAULTS / 10)),
      );
    } finally {
      await deployment.remove();
    }
  });
});
