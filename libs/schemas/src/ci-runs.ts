import { z } from 'zod';

export const DEFAULT_GITHUB_API_URL = 'https://api.github.com';

const OWNER = String.raw`[\w-]{1,100}`;
const NAME = String.raw`(?!\.\.?(?:/|$))[\w.-]{1,100}`;
const NUMBER = String.raw`[1-9]\d{0,14}`;
const RUN_URL = new RegExp(
  String.raw`^(?:https?://)?(?:www\.)?github\.com/(${OWNER}/${NAME})/actions/runs/(${NUMBER})(?:/attempts/(${NUMBER}))?(?:/job/(${NUMBER}))?/?(?:[?#]\S{0,500})?$`,
  'i',
);

export interface RunAddress {
  repository: string;
  id: number;
  attempt?: number;
  jobId?: number;
}

export function parseRunUrl(url: string): RunAddress | undefined {
  const [, repository, id, attempt, jobId] = RUN_URL.exec(url) ?? [];
  if (!repository) return undefined;
  return {
    repository,
    id: Number(id),
    attempt: attempt ? Number(attempt) : undefined,
    jobId: jobId ? Number(jobId) : undefined,
  };
}

export const runUrl = z
  .string()
  .refine(parseRunUrl, 'Give the address of a run: https://github.com/OWNER/REPO/actions/runs/ID');

export const repositoryName = z
  .string()
  .regex(new RegExp(`^${OWNER}/${NAME}$`), 'Write the repository as OWNER/REPO');

export const repositoryPattern = z
  .string()
  .regex(new RegExp(String.raw`^${OWNER}/(?:${NAME}|\*)$`), 'Write OWNER/REPO or OWNER/*');

// GitHub's replies, cut down to the fields that decide a verdict. Old ones lack some.

const ending = { status: z.string().nullable(), conclusion: z.string().nullable() };

export const githubRun = z.object({
  id: z.int(),
  name: z.string().nullish(),
  path: z.string().nullish(),
  run_number: z.int().optional(),
  run_attempt: z.int().optional(),
  event: z.string(),
  ...ending,
  head_sha: z.string(),
  head_branch: z.string().nullable(),
  repository: z.object({ full_name: z.string(), private: z.boolean().optional() }),
  head_repository: z.object({ full_name: z.string() }).nullish(),
});
export type GithubRun = z.infer<typeof githubRun>;

const githubJob = z.object({
  id: z.int(),
  run_id: z.int(),
  run_attempt: z.int().optional(),
  head_sha: z.string(),
  name: z.string(),
  ...ending,
});
export type GithubJob = z.infer<typeof githubJob>;

export const githubJobs = z.object({ total_count: z.int(), jobs: z.array(githubJob) });
export type GithubJobs = z.infer<typeof githubJobs>;

const readFailure = z.object({
  failure: z.enum([
    'not_found',
    'forbidden',
    'redirected',
    'token_rejected',
    'rate_limited',
    'timed_out',
    'unreachable',
    'server_error',
    'unreadable_reply',
  ]),
  retryAt: z.iso.datetime().optional(),
});
export type ReadFailure = z.infer<typeof readFailure>;

const attemptRecord = z.object({ run: githubRun, jobs: z.union([githubJobs, readFailure]) });
export type AttemptRecord = z.infer<typeof attemptRecord>;

const runRecord = z.object({
  readAt: z.iso.datetime(),
  latest: attemptRecord,
  earlier: z.record(z.string(), z.union([attemptRecord, readFailure])).describe('By attempt.'),
  refusesSkips: z
    .literal(true)
    .optional()
    .describe('An order that names no jobs is not met if one was skipped. Older records lack it.'),
});
export type RunRecord = z.infer<typeof runRecord>;

export const runEvidence = z.union([runRecord, readFailure]);
export type RunEvidence = z.infer<typeof runEvidence>;

export const runSummary = z.object({
  verdict: z.enum(['COMPLETE', 'INCONSISTENT', 'FAILED', 'INCONCLUSIVE']),
  detail: z.string(),
  repository: z.string(),
  renamedFrom: z.string().optional(),
  id: z.int(),
  attempt: z.int().optional(),
  latestAttempt: z.int().optional(),
  workflow: z.string().nullish(),
  event: z.string(),
  commit: z.string(),
  branch: z.string().nullable(),
  ...ending,
  readAt: z.iso.datetime(),
});
export type RunSummary = z.infer<typeof runSummary>;
