import { setTimeout as sleep } from 'node:timers/promises';
import { createPostgresBackend, Queue, Worker, type Job as BullJob } from 'bullmq';
import type { Logger } from 'pino';
import type { Database } from '../database/database.js';
import { codeOf } from '../database/outage.js';
import { repeatEvery } from '../repeat.js';
import { messageOf, StartupError } from '../startup-error.js';
import { answers, connectRedis, patientCopyOf } from './redis.js';
import { REPORT_EVERY_MS, WorkerReporter } from './worker-report.js';

export { connectRedis } from './redis.js';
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
  /** How long a command to Redis may go unanswered. */
  redisPatienceMs?: number;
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

/** Opens a BullMQ queue and starts a worker on it. */
export async function openJobQueue({
  name,
  redisUrl,
  redisPatienceMs,
  database,
  logger,
  run,
}: JobQueueOptions): Promise<JobQueue> {
  const onError = (err: Error) => logger.warn({ err }, 'the job queue is in trouble');
  const reporter = new WorkerReporter(database);
  const running = new Set<Promise<void>>();
  const processor = async ({ name: kind, data: { subject }, attemptsMade }: BullJob<JobData>) => {
    const work = run({ kind, subject });
    running.add(work);
    try {
      await work;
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
    } finally {
      running.delete(work);
    }
  };

  const redis = redisUrl ? await connectRedis(redisUrl, onError, redisPatienceMs) : undefined;
  const postgres = { ...database.connection, max: 4 };
  const queue = redis
    ? new Queue(name, { connection: redis, defaultJobOptions })
    : new Queue(
        name,
        { connection: { ...postgres, migrate: true }, defaultJobOptions },
        createPostgresBackend,
      );
  queue.on('error', onError);
  await queue.waitUntilReady().catch((error: unknown) => {
    // A pooler refuses the startup parameter by which the queue finds its tables.
    if (codeOf(error) !== '08P01') throw error;
    throw new StartupError(
      `The job queue cannot use this database (${messageOf(error)}). Behind a pooler, set COUNTERFOIL_REDIS_URL.`,
    );
  });
  const workerRedis = redis && patientCopyOf(redis).on('error', onError);
  const worker = workerRedis
    ? new Worker(name, processor, { connection: workerRedis, ...workerOptions })
    : new Worker(
        name,
        processor,
        { connection: postgres, ...workerOptions },
        createPostgresBackend,
      );
  worker.on('error', onError);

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
      // A gentle close waits for Redis without limit, so Redis is asked only once the jobs have ended.
      await worker.pause(true);
      await Promise.allSettled(running);
      await worker.close(redis !== undefined && !(await answers(redis)));
      await queue.close();
      redis?.disconnect();
      workerRedis?.disconnect();
    },
  };
}
