import { setTimeout as sleep } from 'node:timers/promises';
import { createPostgresBackend, Queue, Worker, type Job as BullJob } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import type { Database } from '../database/database.js';
import { repeatEvery } from '../repeat.js';
import { messageOf, StartupError } from '../startup-error.js';
import { REPORT_EVERY_MS, WorkerReporter } from './worker-report.js';

export { readWorkerReports, type WorkerReport } from './worker-report.js';

/** A job carries ids only, so no content sits in a queue. */
export interface Job {
  kind: string;
  /** What the job is about. */
  subject: string;
  /** A job is not added while another with its id is in the queue. */
  id: string;
}

export interface JobQueueOptions {
  name: string;
  /** Without Redis, the queue is kept in the database. */
  redisUrl: string | undefined;
  database: Database;
  logger: Logger;
  run: (job: Omit<Job, 'id'>) => Promise<void>;
}

export interface JobQueue {
  add(jobs: Job[]): Promise<void>;
  /** For the operator: all the work of this kind that is called for now. */
  noteOwed(kind: string, owed: { subject: string }[]): void;
  close(): Promise<void>;
}

interface JobData {
  subject: string;
}

// Nothing is kept once a job ends either way: the log says what is still owed.
const defaultJobOptions = {
  attempts: 7,
  backoff: { type: 'exponential', delay: 500, jitter: 0.3 },
  removeOnComplete: true,
  removeOnFail: true,
};

// Jobs mostly wait on the chain, so many run at once. They are safe to run twice, so a dead
// worker's jobs can be taken over soon.
const workerOptions = {
  concurrency: 256,
  lockDuration: 10_000,
  stalledInterval: 3000,
  maxStalledCount: 100,
};

export async function connectRedis(url: string, onError: (error: Error) => void): Promise<Redis> {
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  let cause: unknown;
  redis.on('error', (error) => (cause = error));
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    throw new StartupError(
      `Cannot reach Redis (${messageOf(cause ?? error)}). Check COUNTERFOIL_REDIS_URL.`,
    );
  }
  return redis.on('error', onError);
}

/** Opens a BullMQ queue and starts a worker on it. */
export async function openJobQueue({
  name,
  redisUrl,
  database,
  logger,
  run,
}: JobQueueOptions): Promise<JobQueue> {
  const onError = (err: Error) => logger.warn({ err }, 'the job queue is in trouble');
  const reporter = new WorkerReporter(database);
  const processor = async ({ name: kind, data: { subject }, attemptsMade }: BullJob<JobData>) => {
    try {
      await run({ kind, subject });
      reporter.noteDone({ kind, subject });
    } catch (err) {
      const { attempts, backoff } = defaultJobOptions;
      const isLast = attemptsMade + 1 >= attempts;
      reporter.noteFailure({ kind, subject }, isLast ? 0 : backoff.delay * 2 ** attemptsMade);
      logger.warn(
        { err, kind, subject, attempt: attemptsMade + 1 },
        'a job failed and will be retried',
      );
      // BullMQ stores the error's message, which could quote content.
      throw new Error(`${kind} failed`, { cause: err });
    }
  };

  const redis = redisUrl ? await connectRedis(redisUrl, onError) : undefined;
  const postgres = { ...database.connection, max: 4 };
  const queue = redis
    ? new Queue(name, { connection: redis, defaultJobOptions })
    : new Queue(
        name,
        { connection: { ...postgres, migrate: true }, defaultJobOptions },
        createPostgresBackend,
      );
  queue.on('error', onError);
  await queue.waitUntilReady();
  const worker = redis
    ? new Worker(name, processor, { connection: redis, ...workerOptions })
    : new Worker(
        name,
        processor,
        { connection: postgres, ...workerOptions },
        createPostgresBackend,
      );
  worker.on('error', onError);

  // While Redis is away ioredis would hold a command, and its caller, without limit.
  const isAway = () => redis !== undefined && redis.status !== 'ready';

  async function depth() {
    const counts = await queue.getJobCounts('waiting', 'active', 'delayed');
    const { waiting = 0, active = 0, delayed = 0 } = counts;
    return { waiting, active, delayed };
  }

  const reporting = repeatEvery(REPORT_EVERY_MS, logger.child({ task: 'report' }), async () => {
    const patience = sleep(REPORT_EVERY_MS, null, { ref: false });
    await reporter.publish(isAway() ? null : await Promise.race([depth(), patience]));
  });
  await reporter.publish(await depth());

  return {
    noteOwed: (kind, owed) => reporter.noteOwed(kind, owed),
    async add(jobs) {
      if (isAway()) throw new Error('Redis is unavailable');
      await queue.addBulk(
        jobs.map(({ kind, subject, id }) => ({
          name: kind,
          data: { subject },
          opts: { jobId: id },
        })),
      );
    },
    async close() {
      await reporting.stop();
      await reporter.withdraw().catch(onError);
      await worker.close(isAway());
      await queue.close();
      redis?.disconnect();
    },
  };
}
