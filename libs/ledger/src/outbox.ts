import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import {
  CONFIG,
  Database,
  LOGGER,
  openJobQueue,
  repeatEvery,
  type Config,
  type JobQueue,
} from '#platform';
import { sha256Hex } from '#proof';
import { Ledger } from './ledger.js';
import { LogKeeper } from './keys/log-keeper.js';
import type { Recorded } from './record.js';
import type { Projection } from './views/projection.js';
import { Projections } from './views/projections.js';

/** Work that records call for, and that a later record marks as done. */
export interface Duty {
  readonly kind: string;
  /** The view that knows what is owed, if one is needed. */
  readonly view?: Projection;
  /** Up to `limit` pieces of work. `step` tells apart several that one subject needs in turn. */
  owed(limit: number): Promise<{ subject: string; step?: string }[]>;
  /** May run twice, at once, or after the work is done. */
  run(subject: string): Promise<void>;
}

const SWEEP_PAUSE_MS = 500;
const JOBS_PER_SWEEP = 5000;
/** A job that is still owed this long after it was queued may have been lost, and is added again. */
const REQUEUE_AFTER_MS = 5000;

/** The log is the outbox: jobs are derived from it again and again, so losing the queue loses nothing. */
@Injectable()
export class Outbox {
  private readonly duties = new Map<string, Duty>();
  private readonly queued = new LRUCache<string, true>({
    max: 4 * JOBS_PER_SWEEP,
    ttl: REQUEUE_AFTER_MS,
  });

  constructor(
    private readonly ledger: Ledger,
    private readonly keeper: LogKeeper,
    private readonly projections: Projections,
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  add(duty: Duty): void {
    if (duty.view) this.projections.add(duty.view);
    this.duties.set(duty.kind, duty);
  }

  /** Starts queuing what is owed and working on it. Returns how to stop. */
  async start(): Promise<() => Promise<void>> {
    const { database, logger, duties } = this;
    const queue = await openJobQueue({
      // Named for the log, so that two deployments on one Redis do not take each other's jobs.
      name: `counterfoil-${sha256Hex(this.keeper.origin).slice(0, 12)}`,
      redisUrl: this.config.redisUrl,
      database,
      logger,
      // A log that has lost records may call for the wrong payout, so no job runs on one.
      run: async ({ kind, subject }) =>
        this.keeper.trouble ? undefined : duties.get(kind)?.run(subject),
    });

    const sweepers = [...duties.values()].map((duty) => {
      const sweeper = repeatEvery(SWEEP_PAUSE_MS, logger.child({ task: duty.kind }), () =>
        this.sweep(duty, queue),
      );
      const types = new Set(duty.view?.types);
      this.ledger.commits.on('commit', (records: Recorded[]) => {
        if (records.some(({ type }) => types.has(type))) sweeper.wake();
      });
      return sweeper;
    });

    return async () => {
      await Promise.all(sweepers.map((sweeper) => sweeper.stop()));
      await queue.close();
    };
  }

  private async sweep(duty: Duty, queue: JobQueue): Promise<void> {
    const { kind } = duty;
    if (this.keeper.trouble && (await this.keeper.inspect())) return;
    if (duty.view) await this.projections.refresh(duty.view);
    const owed = await duty.owed(JOBS_PER_SWEEP);
    queue.noteOwed(kind, owed);
    const jobs = owed
      .map(({ subject, step = 'once' }) => ({ kind, subject, id: `${kind}-${subject}-${step}` }))
      .filter(({ id }) => !this.queued.has(id));
    if (jobs.length === 0) return;
    await queue.add(jobs);
    for (const { id } of jobs) this.queued.set(id, true);
  }
}
