import {
  type CiRunCheck,
  ciRunDelivery,
  type CiRunOrder,
  ciRunOrder,
  type Claim,
  parseRunUrl,
  type RunEvidence,
} from '#schemas';
import { claimsOf, type Dialect, readMarkdown } from '../markdown/index.js';
import { type Findings, type Method, orderFor, refusalOf } from '../method.js';
import { excerpt, type Outcome } from '../result.js';
import { Attempt, conclusionOf } from './attempt.js';
import { judgeEnding } from './endings.js';
import { failed } from './github.js';
import { judgeStatement } from './judge.js';
import { mismatchOf, sameRepository } from './order.js';
import { compared, notRead, outcome } from './outcomes.js';
import { Run } from './run.js';
import { readStatement } from './statements.js';
import type { Statement } from './syntax.js';
import { anyName } from './words.js';

function dialectOf({ latest: { run }, attempts }: Run): Dialect<Statement> {
  const jobs = attempts.flatMap((attempt) => attempt.jobs);
  const [jobNames, workflow] = [jobs.map(({ name }) => name), run.name ?? ''];
  const known = { run, jobs: anyName(jobNames), workflow: anyName([workflow]) };
  const names = new Set([...jobNames, workflow].map((name) => name.toLowerCase()));
  return {
    read: (sentence) => readStatement(sentence, known, jobs),
    isName: (code) => /^\S+$/.test(code) || names.has(code.toLowerCase()),
  };
}

/** Judges on the run's record or, where there is none, says why. */
function onRecord(
  runUrl: string,
  evidence: RunEvidence = { failure: 'unreachable' },
  judge: (run: Run) => Claim[],
  { latest = false } = {},
): Findings {
  const unjudged = (why: Outcome) => ({ claims: [{ text: runUrl, ...why }] });
  if (failed(evidence)) return unjudged(notRead(evidence));
  const address = parseRunUrl(runUrl);
  if (address?.id !== evidence.latest.run.id) return unjudged(outcome('other_run'));
  const run = new Run(latest ? { ...address, attempt: undefined } : address, evidence);
  const attempt = run.attempt();
  return attempt instanceof Attempt
    ? { claims: judge(run), run: run.summary() }
    : unjudged(attempt);
}

function judgeText(text: string, run: Run): Claim[] {
  const passages = readMarkdown(text, dialectOf(run));
  if (passages.length === 0) return [{ text, ...outcome('no_claims') }];
  return claimsOf(text, passages, (statement) => judgeStatement(statement, run));
}

const notOrdered = (field: string, reported: string | null = null): Outcome => ({
  ...outcome('order_not_answered', { field, reported }),
  detail: `This is not the run that was ordered: its ${field} is ${reported ?? 'not given'}.`,
});

/** Whoever starts a run may be able to skip the job that matters, and GitHub still reports success. */
function judgeSkips({ jobs }: Attempt): Outcome[] {
  const skipped = jobs.find((job) => conclusionOf(job) === 'skipped');
  return skipped ? [outcome('job_skipped', { name: excerpt(skipped.name) })] : [];
}

function judgeOrdered(order: CiRunOrder, { latest: attempt, refusesSkips }: Run): Outcome[] {
  const field = mismatchOf(order, attempt.run);
  if (field) return [notOrdered(field, attempt.run[field])];
  const { verdict, detail } = attempt.standing;
  // Nothing is decided before the run ends, so that a seller can still rerun a job.
  if (!attempt.finished) return [outcome('run_not_finished')];
  return [
    verdict === 'INCONSISTENT'
      ? compared(false, 'jobs', { claimed: 'COMPLETE', reported: verdict }, detail)
      : judgeEnding({ kind: 'run' }, 'success', attempt),
    ...(order.jobs ?? []).map((name) => judgeEnding({ kind: 'job', name }, 'success', attempt)),
    ...(refusesSkips && !order.jobs && verdict === 'COMPLETE' ? judgeSkips(attempt) : []),
  ];
}

export const ciRun: Method<CiRunCheck> = {
  evidenceClass: 'platform-reported',
  doesNotProve: [
    'That the code is correct, or that the workflow tests anything. GitHub reports only how its jobs ended.',
    'That other workflows and checks passed, or anything about work that was not pushed.',
    'On a pull request, that the commit itself was built: the default checkout is a merge or the base.',
    'Who wrote the code or started the run, or that the run was not rerun after it was read.',
    'Anything in the text that is listed as NOT_CHECKED.',
  ],

  check: ({ runUrl, text }, evidence) => onRecord(runUrl, evidence, (run) => judgeText(text, run)),

  readOrder(_terms, payload) {
    const order = ciRunOrder.safeParse(payload);
    if (!order.success) return refusalOf(order.error, 'repository');
    return orderFor(ciRunDelivery, 'runUrl', ({ runUrl: text }, evidence) => {
      const repository = parseRunUrl(text)?.repository ?? '';
      if (!sameRepository(repository, order.data.repository))
        return { claims: [{ text, ...notOrdered('repository', repository) }] };
      const judge = (run: Run) => judgeOrdered(order.data, run).map((one) => ({ text, ...one }));
      return onRecord(text, evidence, judge, { latest: true });
    });
  },
};
