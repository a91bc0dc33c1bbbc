import type { Logger } from 'pino';
import type { DataSource } from 'typeorm';
import { ChainRejectedError, ChainUnavailableError } from './errors.js';

/** Work that failed at its last attempt. */
export interface Setback {
  kind: string;
  subject: string;
  attempts: number;
  error: string;
  since: Date;
  /** Null once it waits for the operator. */
  retryAt: Date | null;
}

interface Job {
  subject: string;
  step?: string;
}

const REVIEW_MS = 5000;
const FIRST_PAUSE_SECONDS = 5;
/** With each pause four times the last, the attempts span about 30 hours. */
const MAX_REJECTIONS = 9;

/** When to try again after the chain has rejected some work so often; null for never. */
const retryAfterSeconds = (rejections: number): number | null =>
  rejections < MAX_REJECTIONS ? FIRST_PAUSE_SECONDS * 4 ** (rejections - 1) : null;

/** Remembers why work failed, and slows down work that the chain rejects. */
export class Setbacks {
  private readonly nextReviewAt = new Map<string, number>();

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
  ) {}

  /** Runs `work` unless it is resting after a rejection. Other failures are thrown on, to be retried. */
  async attempt(kind: string, subject: string, work: () => Promise<void>): Promise<void> {
    const [earlier] = await this.dataSource.query<{ rejections: number; due: boolean | null }[]>(
      'SELECT rejections, retry_at <= now() AS due FROM chain_setbacks WHERE kind = $1 AND subject = $2',
      [kind, subject],
    );
    if (earlier && !earlier.due) return;
    try {
      await work();
    } catch (error) {
      const rejected = error instanceof ChainRejectedError;
      const rejections = (earlier?.rejections ?? 0) + Number(rejected);
      // Any other error's message could quote content.
      const message =
        rejected || error instanceof ChainUnavailableError
          ? error.message
          : 'It failed inside the server, whose log has the cause.';
      await this.dataSource.query(
        `INSERT INTO chain_setbacks (kind, subject, rejections, error, retry_at)
         VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5))
         ON CONFLICT (kind, subject) DO UPDATE SET attempts = chain_setbacks.attempts + 1,
           rejections = $3, error = $4, retry_at = excluded.retry_at`,
        [
          kind,
          subject,
          rejections,
          message.replaceAll('\0', ''),
          rejected ? retryAfterSeconds(rejections) : 0,
        ],
      );
      if (!rejected) throw error;
      this.logger.warn({ err: error, kind, subject }, 'the chain rejected a job');
      return;
    }
    if (earlier) await this.forget(kind, subject);
  }

  /**
   * Adds to the jobs that are owed the ones that failed and are owed no longer, as when a twin
   * finished the work. Running such a job does nothing but clear its setback.
   */
  async withFailed(kind: string, owed: Job[]): Promise<Job[]> {
    if (Date.now() < (this.nextReviewAt.get(kind) ?? 0)) return owed;
    this.nextReviewAt.set(kind, Date.now() + REVIEW_MS);
    const failed = await this.dataSource.query<Job[]>(
      `SELECT subject, 'review' AS step FROM chain_setbacks
       WHERE kind = $1 AND retry_at <= now() AND subject <> ALL($2) LIMIT 1000`,
      [kind, owed.map(({ subject }) => subject)],
    );
    return [...owed, ...failed];
  }

  /** The oldest first. */
  list(limit: number): Promise<Setback[]> {
    return this.dataSource.query(
      `SELECT kind, subject, attempts, error, since, retry_at AS "retryAt"
       FROM chain_setbacks ORDER BY since LIMIT $1`,
      [limit],
    );
  }

  /** Work that is still owed then runs at once. False if it had no setback. */
  async forget(kind: string, subject: string): Promise<boolean> {
    const [, count] = await this.dataSource.query<[unknown, number]>(
      'DELETE FROM chain_setbacks WHERE kind = $1 AND subject = $2',
      [kind, subject],
    );
    return count > 0;
  }
}
