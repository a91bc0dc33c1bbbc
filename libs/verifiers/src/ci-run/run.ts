import type { RunAddress, RunRecord, RunSummary } from '#schemas';
import type { Outcome } from '../result.js';
import { Attempt } from './attempt.js';
import { failed } from './github.js';
import { sameRepository } from './order.js';
import { missing } from './outcomes.js';

/** The run that a check is about, with the attempts of it that were read. */
export class Run {
  readonly latest: Attempt;
  private readonly earlier = new Map<number, Attempt | Outcome>();

  constructor(
    readonly address: RunAddress,
    private readonly record: RunRecord,
  ) {
    this.latest = new Attempt(record.latest);
    for (const [number, read] of Object.entries(record.earlier)) {
      const attempt = failed(read) ? missing('attempt_not_read', read) : new Attempt(read);
      this.earlier.set(Number(number), attempt);
    }
  }

  get refusesSkips(): boolean {
    return this.record.refusesSkips === true;
  }

  get attempts(): Attempt[] {
    return [this.latest, ...this.earlier.values()].filter((one) => one instanceof Attempt);
  }

  /** By default, the attempt in the run's address, or else the latest. */
  attempt(number = this.address.attempt): Attempt | Outcome {
    if (number === undefined || number === this.latest.run.run_attempt) return this.latest;
    return this.earlier.get(number) ?? missing('attempt_not_read');
  }

  /** A renamed repository answers to both of its names. */
  isIn(repository: string): boolean {
    const names = [this.address.repository, this.latest.run.repository.full_name];
    return names.some((name) => sameRepository(name, repository));
  }

  summary(): RunSummary | undefined {
    const attempt = this.attempt();
    if (!(attempt instanceof Attempt)) return undefined;
    const { id, repository, event, status, conclusion, ...run } = attempt.run;
    const asked = this.address.repository;
    return {
      ...attempt.standing,
      repository: repository.full_name,
      renamedFrom: sameRepository(asked, repository.full_name) ? undefined : asked,
      id,
      attempt: run.run_attempt,
      latestAttempt: this.latest.run.run_attempt,
      workflow: run.path ?? run.name,
      event,
      commit: run.head_sha,
      branch: run.head_branch,
      status,
      conclusion,
      readAt: this.record.readAt,
    };
  }
}
