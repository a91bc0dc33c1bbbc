import { once } from 'node:events';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { isInstalled, startRedis, startRelay } from '../../../../test/faults/infrastructure.js';
import { openTestDatabase, silentLogger as logger } from '../../../../test/support/database.js';
import { eventually } from '../../../../test/support/eventually.js';
import { connectRedis, openJobQueue } from './job-queue.js';

const PATIENCE_MS = 1500;
const urlOf = ({ port }) => `redis://127.0.0.1:${port}`;
const job = (subject: string) => ({ kind: 'job', subject, id: `job-${subject}` });

(isInstalled('redis-server') ? describe : describe.skip)('a queue on redis-server', () => {
  let redis, relay, opened;
  beforeAll(async () => ([redis, opened] = await Promise.all([startRedis(), openTestDatabase()])));
  beforeEach(async () => (relay = await startRelay(redis.port)));
  afterEach(() => relay.stop());
  afterAll(async () => {
    redis.stop();
    await opened.close();
  });

  const open = (name: string, run) =>
    openJobQueue({
      name,
      run,
      logger,
      database: opened.database,
      redisUrl: urlOf(relay),
      redisPatienceMs: PATIENCE_MS,
    });

  it('fails to add, and still closes, when Redis falls silent', async () => {
    const queue = await open('silent', async () => {});
    relay.dropAnswers();
    await expect(queue.add([job('1')])).rejects.toThrow('timed out');
    await queue.close();
  });

  it('lets a job end, and closes, when Redis goes away during the close', async () => {
    let finish: (() => void) | undefined;
    const queue = await open('gone', () => new Promise<void>((resolve) => (finish = resolve)));
    await queue.add([job('1')]);
    await eventually(() => expect(finish).toBeDefined());
    let closed = false;
    const closing = queue.close().then(() => (closed = true));
    await eventually(async () =>
      expect(await opened.database.query('SELECT FROM worker_reports')).toEqual([]),
    );
    relay.stop();
    expect(closed).toBe(false);
    finish();
    await closing;
  });

  it('works on after its connections are cut', async () => {
    const run = jest.fn(async () => {});
    const queue = await open('cut', run);
    relay.cut();
    await eventually(async () => {
      await queue.add([job('1')]);
      expect(run).toHaveBeenCalledWith({ kind: 'job', subject: '1' });
    });
    await queue.close();
  });

  it('names a Redis that accepts a connection and says nothing', async () => {
    const mute = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
    await once(mute, 'listening');
    await expect(connectRedis(urlOf(mute.address()), jest.fn(), 50)).rejects.toThrow(
      /^Cannot reach Redis .*timed out/,
    );
    mute.close();
  });

  it('refuses a Redis that may evict its jobs', async () => {
    const admin = new Redis(urlOf(redis));
    const connectUnder = async (maxmemory: string, policy: string) => {
      await admin.config('SET', 'maxmemory', maxmemory, 'maxmemory-policy', policy);
      (await connectRedis(urlOf(redis), jest.fn())).disconnect();
    };
    await expect(connectUnder('1gb', 'allkeys-lru')).rejects.toThrow('noeviction');
    await connectUnder('1gb', 'volatile-lru');
    await connectUnder('0', 'allkeys-lru');
    admin.disconnect();
  });
});
