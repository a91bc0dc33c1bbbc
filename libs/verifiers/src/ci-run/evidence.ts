import {
  ciRunDelivery,
  ciRunOrder,
  githubJobs,
  githubRun,
  parseRunUrl,
  type AttemptRecord,
  type CheckTask,
  type GithubJob,
  type GithubRun,
  type ReadFailure,
  type RunAddress,
  type RunEvidence,
  type RunRecord,
} from '#schemas';
import { attemptsNamedIn } from './counts.js';
import { failed, Github, type GithubAccess } from './github.js';
import { mismatchOf, sameRepository } from './order.js';

const JOBS_PER_PAGE = 100;
const MAX_JOB_PAGES = 20;
const MAX_EARLIER_ATTEMPTS = 4;

const NOT_FOUND: ReadFailure = { failure: 'not_found' };
/** Failures that are the same whether or not a private run exists. */
const TELL_NOTHING = ['rate_limited', 'token_rejected', 'timed_out', 'unreachable', 'server_error'];

/** Reads from GitHub what a task is judged on. Only `ci-run` needs anything. */
export async function gatherEvidence(
  task: CheckTask,
  access: GithubAccess,
): Promise<RunEvidence | undefined> {
  if ('input' in task) {
    if (task.input.method !== 'ci-run') return undefined;
    const address = parseRunUrl(task.input.runUrl);
    if (!address) return undefined;
    const attempts = [address.attempt ?? [], attemptsNamedIn(task.input.text)].flat();
    return readRun(address, access, { attempts });
  }
  if (task.acceptance.method !== 'ci-run') return undefined;
  const order = ciRunOrder.safeParse(task.payload).data;
  const address = parseRunUrl(ciRunDelivery.safeParse(task.result).data?.runUrl ?? '');
  if (!order || !address || !sameRepository(address.repository, order.repository)) return undefined;
  // The seller reads this record, and the buyer's grant must show it only the run that was ordered.
  const evidence = await readRun(address, access, { mayShow: (run) => !mismatchOf(order, run) });
  // The rule is in the record, so that a receipt from before it is checked again as it was judged.
  return failed(evidence) ? evidence : { ...evidence, refusesSkips: true };
}

interface Wanted {
  attempts?: number[];
  /** A further condition on a private run. */
  mayShow?: (run: GithubRun) => boolean;
}

async function readRun(
  { repository, id }: RunAddress,
  access: GithubAccess,
  { attempts = [], mayShow = () => true }: Wanted,
): Promise<RunEvidence> {
  const github = new Github(access);
  const path = `/repos/${repository}/actions/runs/${id}`;
  const run = await github.get(path, githubRun);
  if (failed(run)) {
    const tellable = TELL_NOTHING.includes(run.failure) || isGranted(access, repository);
    return github.sendsToken && !tellable ? NOT_FOUND : run;
  }
  const maybePrivate = github.sendsToken && run.repository.private !== false;
  if (maybePrivate && !(isGranted(access, run.repository.full_name) && mayShow(run)))
    return NOT_FOUND;
  if (run.id !== id) return { failure: 'unreadable_reply' };

  const latest = { run, jobs: await readJobs(github, path) };
  const earlier: RunRecord['earlier'] = {};
  const numbers = [...new Set(attempts)].filter((n) => n > 0 && n < (run.run_attempt ?? 0));
  for (const number of numbers.slice(0, MAX_EARLIER_ATTEMPTS)) {
    const attemptPath = `${path}/attempts/${number}`;
    const attempt = await github.get(attemptPath, githubRun);
    if (failed(attempt)) earlier[number] = attempt;
    else if (attempt.id === id && attempt.run_attempt === number)
      earlier[number] = { run: attempt, jobs: await readJobs(github, attemptPath) };
  }
  return { readAt: new Date().toISOString(), latest, earlier };
}

function isGranted({ privateRepositories: granted }: GithubAccess, repository: string): boolean {
  const names = [repository, repository.replace(/\/.*/, '/*')];
  return (
    granted === 'all' || granted.some((one) => names.some((name) => sameRepository(one, name)))
  );
}

async function readJobs(github: Github, runPath: string): Promise<AttemptRecord['jobs']> {
  // By id, since a job seen on two pages must not make up for one seen on none.
  const jobs = new Map<number, GithubJob>();
  let total = 0;
  for (let page = 1; page <= MAX_JOB_PAGES; page++) {
    const query = `per_page=${JOBS_PER_PAGE}&page=${page}`;
    const reply = await github.get(`${runPath}/jobs?${query}`, githubJobs);
    if (failed(reply)) return reply;
    const before = jobs.size;
    for (const job of reply.jobs) jobs.set(job.id, job);
    total = Math.max(total, reply.total_count);
    if (jobs.size >= total || jobs.size === before) break;
  }
  return { total_count: total, jobs: [...jobs.values()] };
}
