import type { CiRunOrder, GithubRun } from '#schemas';

const WORKFLOW_FOLDER = '.github/workflows/';

/** On these, the workflow file and the default checkout are those of `head_sha` itself. */
const EVENTS_AT_COMMIT = [
  'push',
  'workflow_dispatch',
  'schedule',
  'merge_group',
  'release',
  'create',
];

export const sameRepository = (a: string, b: string): boolean =>
  a.toLowerCase() === b.toLowerCase();

/** GitHub may add the ref that it took the file from, as in `ci.yml@main`. */
export const isWorkflowFile = ({ path }: GithubRun, file: string): boolean =>
  [file, WORKFLOW_FOLDER + file].includes(path?.replace(/(?<=\.ya?ml)@(?!.*\.ya?ml$).*/, '') ?? '');

/** The field in which a run is not of the ordered workflow file at the ordered commit. */
export function mismatchOf(order: CiRunOrder, run: GithubRun) {
  if (!isWorkflowFile(run, order.workflow)) return 'path';
  if (run.head_sha !== order.commit.toLowerCase()) return 'head_sha';
  const onMerge = order.allowPullRequest === true && run.event === 'pull_request';
  return onMerge || EVENTS_AT_COMMIT.includes(run.event) ? undefined : 'event';
}
