import { OUTAGE_REASON, type ReadFailure } from '#schemas';
import { excerpt, type Outcome, outcomesFrom } from '../result.js';

const MAX_VALUE_LENGTH = 200;

export const outcome = outcomesFrom({
  run_not_cited: ['NOT_CHECKED', "The sentence cites neither this run's id nor its link."],
  other_run: ['NOT_CHECKED', 'The sentence cites another run or repository.'],
  beyond_one_run: ['NOT_CHECKED', "One run's record cannot show this."],
  run_not_finished: ['NOT_CHECKED', 'The run has not finished.'],
  job_not_finished: ['NOT_CHECKED', 'The job has not finished.'],
  jobs_incomplete: ['NOT_CHECKED', 'The list of jobs is missing, short, or of another attempt.'],
  job_not_found: ['NOT_CHECKED', 'No job has exactly this name, or several do.'],
  job_skipped: ['NOT_CHECKED', 'A job was skipped, and the order does not say which must pass.'],
  attempt_not_read: ['NOT_CHECKED', 'The record of that attempt was not read.'],
  attempt_unclear: ['NOT_CHECKED', 'The sentence names an attempt, but not for this part.'],
  no_claims: ['NOT_CHECKED', 'The text makes no claim.'],
  order_not_answered: ['NOT_CHECKED', 'This is not the run that was ordered.'],
});

const REASONS = {
  SUPPORTED: 'matches_record',
  CONTRADICTED: 'differs_from_record',
  NOT_CHECKED: 'record_undecided',
};

type Value = string | number | null | undefined;

/** A claim set beside the one field of GitHub's record that decides it. */
export function compared(
  holds: boolean | undefined,
  field: string,
  values: { claimed: Value; reported: Value },
  remark = '',
): Outcome {
  const verdict = holds === undefined ? 'NOT_CHECKED' : holds ? 'SUPPORTED' : 'CONTRADICTED';
  const shown = (value: Value) =>
    typeof value === 'string' ? excerpt(value, MAX_VALUE_LENGTH) : (value ?? null);
  const [claimed, reported] = [shown(values.claimed), shown(values.reported)];
  const detail = `Claimed: ${claimed ?? 'none'}. GitHub reports ${field}: ${reported ?? 'none'}. ${remark}`;
  const evidence = { field, claimed, reported };
  return { verdict, reason: REASONS[verdict], detail: detail.trimEnd(), evidence };
}

const FAILURES: Record<ReadFailure['failure'], [reason: string, detail: string]> = {
  not_found: ['run_not_found', 'GitHub has no such run, or it is private and not open to you.'],
  forbidden: ['run_forbidden', 'GitHub refuses access to the run.'],
  redirected: ['redirect_refused', 'GitHub redirected to another host, or too often.'],
  token_rejected: [OUTAGE_REASON, 'GitHub rejected the token, and shows no such run without it.'],
  rate_limited: [OUTAGE_REASON, "GitHub's rate limit is used up."],
  timed_out: [OUTAGE_REASON, 'GitHub timed out.'],
  unreachable: [OUTAGE_REASON, 'GitHub could not be reached.'],
  server_error: [OUTAGE_REASON, 'GitHub answered with a server error.'],
  unreadable_reply: [OUTAGE_REASON, "GitHub's reply is not the record that was asked for."],
};

export function notRead({ failure, retryAt }: ReadFailure): Outcome {
  const [reason, detail] = FAILURES[failure];
  return {
    verdict: 'NOT_CHECKED',
    reason,
    detail: retryAt ? `${detail} Try again at ${retryAt}.` : detail,
    evidence: { cause: failure, ...(retryAt && { retryAt }) },
  };
}

/** Why a part of a run that was found is missing. Only an outage is worth telling apart. */
export function missing(part: 'jobs_incomplete' | 'attempt_not_read', why?: ReadFailure): Outcome {
  return why && FAILURES[why.failure][0] === OUTAGE_REASON ? notRead(why) : outcome(part);
}
