import {
  historyOf,
  jobIn,
  readLoop,
  statusOf,
  type Job,
  type Lesson,
  type Turn,
} from '../learn/index.js';
import type { Store } from '../store/index.js';

export interface Rate {
  passed: number;
  of: number;
}

const noRate = (): Rate => ({ passed: 0, of: 0 });

function count(rate: Rate, passed: boolean): void {
  rate.of++;
  if (passed) rate.passed++;
}

function emptyReport({ id, mode }: Job, lessons: Lesson[], now: Date) {
  const statuses: Record<string, number> = {};
  for (const lesson of lessons.filter(({ job }) => job === id)) {
    const status = statusOf(lesson, now);
    statuses[status] = (statuses[status] ?? 0) + 1;
  }
  return {
    job: id,
    mode,
    lessons: statuses,
    turns: 0,
    loop_tokens: 0,
    model_tokens: 0,
    withLessons: noRate(),
    withoutLessons: noRate(),
    models: [] as (Rate & Pick<Turn, 'model' | 'family'>)[],
    /** Runs that judged no new turn. They are kept apart, so that running again improves no rate. */
    reruns: noRate(),
    probes: noRate(),
    reviews: noRate(),
  };
}

export type JobReport = ReturnType<typeof emptyReport>;

/** Counts, from the exit codes of checks alone. They show a difference, and not its cause. */
export function learningReport(store: Store, onlyJob?: string): JobReport[] {
  const [loop, now] = [readLoop(store), new Date()];
  const jobs = onlyJob === undefined ? loop.jobs : [jobIn(loop, onlyJob)];
  const reports = new Map(jobs.map((job) => [job.id, emptyReport(job, loop.lessons, now)]));

  // A turn's usage may be written after its check, so the turns are gathered first.
  const turns = new Map<string | undefined, Turn & { tokens?: number }>();
  const outcomes = [];
  for (const entry of historyOf(store).entries()) {
    if (entry.type === 'turn') turns.set(entry.id, entry);
    else if (entry.type !== 'usage') outcomes.push(entry);
    else {
      const turn = turns.get(entry.turn);
      if (!turn) continue;
      turn.model = entry.model ?? turn.model;
      turn.family ??= entry.family;
      turn.tokens = entry.tokens;
    }
  }

  for (const { job, loopTokens, tokens = 0 } of turns.values()) {
    const report = reports.get(job);
    if (!report) continue;
    report.turns++;
    report.loop_tokens += loopTokens;
    report.model_tokens += tokens;
  }
  for (const outcome of outcomes) {
    const report = reports.get(outcome.job);
    if (!report) continue;
    if (outcome.type === 'review') count(report.reviews, outcome.right);
    else if (outcome.type === 'probe') count(report.probes, outcome.passed);
    else countCheck(report, outcome.passed, turns.get(outcome.turn));
  }
  return [...reports.values()];
}

function countCheck(report: JobReport, passed: boolean, turn: Turn | undefined): void {
  if (!turn) {
    count(report.reruns, passed);
    return;
  }
  count(turn.lessons.length > 0 ? report.withLessons : report.withoutLessons, passed);
  const { model, family } = turn;
  if (model === undefined && family === undefined) return;
  let rate = report.models.find((each) => each.model === model && each.family === family);
  if (!rate) report.models.push((rate = { model, family, ...noRate() }));
  count(rate, passed);
}
