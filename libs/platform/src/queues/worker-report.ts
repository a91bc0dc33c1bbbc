import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import { MAX_PAGE_ROWS, type QueueStatus } from '#schemas';
import type { Database } from '../database/database.js';

export const REPORT_EVERY_MS = 2000;
/** A worker that has said nothing for this long is taken to be gone. */
const IS_RECENT = `at > now() - interval '15 seconds'`;

/** Failed work that is still owed runs again well within this time. */
const FAILURE_LIFE_MS = 60_000;

export interface Failure {
  kind: string;
  subject: string;
  attempts: number;
  since: string;
  retryAt: string;
}

export interface WorkerReport {
  host: string;
  depth: QueueStatus['depth'];
  owed: Record<string, number>;
  failures: Failure[];
}

/** What one worker sees, kept in the database so that any API node can tell the operator. */
export class WorkerReporter {
  private readonly id = randomUUID();
  private readonly owed: Record<string, number> = {};
  private readonly failures = new LRUCache<string, Failure>({
    max: MAX_PAGE_ROWS,
    ttl: FAILURE_LIFE_MS,
  });

  constructor(private readonly database: Database) {}

  noteOwed(kind: string, owed: { subject: string }[]): void {
    this.owed[kind] = owed.length;
    if (this.failures.size === 0) return;
    // Another worker may have finished what failed here.
    const subjects = new Set(owed.map(({ subject }) => subject));
    for (const failure of [...this.failures.values()])
      if (failure.kind === kind && !subjects.has(failure.subject)) this.noteDone(failure);
  }

  noteDone({ kind, subject }: Pick<Failure, 'kind' | 'subject'>): void {
    this.failures.delete(`${kind} ${subject}`);
  }

  noteFailure({ kind, subject }: Pick<Failure, 'kind' | 'subject'>, pauseMs: number): void {
    const key = `${kind} ${subject}`;
    const { attempts = 0, since = new Date().toISOString() } = this.failures.get(key) ?? {};
    const retryAt = new Date(Date.now() + pauseMs).toISOString();
    this.failures.set(key, { kind, subject, attempts: attempts + 1, since, retryAt });
  }

  async publish(depth: WorkerReport['depth']): Promise<void> {
    const failures = [...this.failures.values()];
    const report: WorkerReport = { host: hostname(), depth, owed: this.owed, failures };
    await this.database.query(
      `WITH gone AS (DELETE FROM worker_reports WHERE at < now() - interval '1 hour' AND id <> $1)
       INSERT INTO worker_reports SELECT $1, now(), $2 WHERE set_config('synchronous_commit', 'off', true) = 'off'
       ON CONFLICT (id) DO UPDATE SET at = now(), report = $2`,
      [this.id, report],
    );
  }

  async withdraw(): Promise<void> {
    await this.database.query('DELETE FROM worker_reports WHERE id = $1', [this.id]);
  }
}

/** One for each living worker, the freshest first. */
export async function readWorkerReports(database: Database): Promise<WorkerReport[]> {
  const rows = await database.query<{ report: WorkerReport }>(
    `SELECT report FROM worker_reports WHERE ${IS_RECENT} ORDER BY at DESC`,
  );
  return rows.map(({ report }) => report);
}
