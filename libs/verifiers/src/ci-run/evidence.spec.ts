import { existsSync, readFileSync } from 'node:fs';
import { isOutage } from '#schemas';
import {
  attemptOf,
  COMMIT,
  reply,
  REPOSITORY,
  TOKEN,
  urlOf,
  useGithub,
} from '../../../../test/checks/support/github.js';
import { describeWithShared, sharedPath } from '../../../../test/support/shared.js';
import { gatherEvidence, type GithubAccess, judge, recheck } from '../index.js';

const SECRET = 'example-org/secret';
const passed = { lint: 'success' };
const shards = Object.fromEntries(
  Array.from({ length: 250 }, (_, at) => [`shard-${at}`, 'success']),
);

const github = useGithub(
  attemptOf(101, passed),
  attemptOf(102, { ...shards, last: 'failure' }),
  attemptOf(103, { lint: 'failure' }, { conclusion: 'failure' }),
  attemptOf(103, passed, { run_attempt: 2 }),
  attemptOf(104, passed, { repository: { full_name: SECRET, private: true } }),
  attemptOf(105, { lint: 'success', test: 'skipped' }),
);

async function run(task, access: Partial<GithubAccess> = {}) {
  const evidence = await gatherEvidence(task, {
    apiUrl: github.url,
    privateRepositories: [],
    ...access,
  });
  return { ...(await judge(task, evidence)), evidence };
}

const check = (runUrl: string, text: string, access?: Partial<GithubAccess>) =>
  run({ input: { method: 'ci-run', runUrl, text } }, access);
const checkPassed = (access?: Partial<GithubAccess>) =>
  check(urlOf(101), 'Run 101 passed.', access);

describe('reading a run', () => {
  it('takes in every page of its jobs', async () => {
    const { claims } = await check(urlOf(102), 'Run 102 has 251 jobs. All jobs passed in run 102.');
    expect(claims.map(({ verdict }) => verdict)).toEqual(['SUPPORTED', 'CONTRADICTED']);
    expect(github.requests).toHaveLength(4);
  });

  it('does not let a repeated page make up the count', async () => {
    const page = { ...github.attempts[0].jobs, total_count: 2 };
    github.mishap = (response, { url }) => url.includes('/jobs') && reply(response, 200, page);
    expect((await checkPassed()).claims[0].reason).toBe('jobs_incomplete');
  });

  it('fetches an earlier attempt that the text or the address names', async () => {
    expect((await check(urlOf(103), 'Run 103 failed on its **first** attempt.')).verdict).toBe(
      'SUPPORTED',
    );
    const { verdict, run } = await check(`${urlOf(103)}/attempts/1`, 'Run 103 passed.');
    expect([verdict, run.attempt, run.latestAttempt]).toEqual(['CONTRADICTED', 1, 2]);
  });

  it('follows a renamed repository and keeps both names', async () => {
    github.mishap = (response, { url }) =>
      url.includes('/old/') &&
      reply(response, 301, {}, { location: url.replace('/old/', '/ledger/') });
    const { verdict, run } = await check(urlOf(101, 'example-org/old'), `${urlOf(101)} passed.`);
    expect([verdict, run.repository, run.renamedFrom]).toEqual([
      'SUPPORTED',
      REPOSITORY,
      'example-org/old',
    ]);
  });

  it('goes on without a token that is rejected', async () => {
    expect((await checkPassed({ token: 'expired' })).verdict).toBe('SUPPORTED');
    expect(github.requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer expired',
      undefined,
      undefined,
    ]);
  });

  it.each([
    [502, {}],
    [403, { 'retry-after': '0' }],
  ])('asks again after a passing %i', async (status, headers) => {
    github.mishap = (response) =>
      github.requests.length === 1 && reply(response, status, {}, headers);
    expect((await checkPassed()).verdict).toBe('SUPPORTED');
  });

  const reset = Math.floor(Date.now() / 1000) + 3000;
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` };
  const elsewhere = useGithub(attemptOf(101, passed));

  it.each([
    ['not_found', false, 1, (response) => reply(response, 404)],
    ['forbidden', false, 1, (response) => reply(response, 403)],
    [
      'redirected',
      false,
      1,
      (response, { url }) => reply(response, 301, {}, { location: elsewhere.url + url }),
    ],
    ['redirected', false, 4, (response, { url }) => reply(response, 302, {}, { location: url })],
    ['rate_limited', true, 1, (response) => reply(response, 403, {}, spent)],
    ['rate_limited', true, 1, (response) => reply(response, 429)],
    [
      'rate_limited',
      true,
      1,
      (response) => reply(response, 403, { message: 'a secondary rate limit' }),
    ],
    ['server_error', true, 2, (response) => reply(response, 500)],
    ['unreachable', true, 2, (response) => response.destroy()],
    ['unreadable_reply', true, 1, (response) => response.end('<html>')],
    ['unreadable_reply', true, 1, (response) => reply(response, 200, github.attempts[1].run)],
  ])('says why when it is %s', async (cause, outage, requests, mishap) => {
    github.mishap = mishap;
    const result = await checkPassed();
    expect(result).toMatchObject({ verdict: 'NOT_CHECKED', claims: [{ evidence: { cause } }] });
    expect([isOutage(result), github.requests.length, elsewhere.requests.length]).toEqual([
      outage,
      requests,
      0,
    ]);
  });

  const limiting = useGithub(attemptOf(101, passed));

  it.each([undefined, 'expired'])(
    'stops asking while it is limited, with the token %s',
    async (token) => {
      const access = { apiUrl: limiting.url, token };
      limiting.mishap = (response, { headers }) =>
        !headers.authorization && reply(response, 403, {}, spent);
      const retryAt = new Date(reset * 1000).toISOString();
      for (let time = 0; time < 8; time++)
        expect((await checkPassed(access)).evidence).toEqual({ failure: 'rate_limited', retryAt });
      expect(limiting.requests).toHaveLength(token ? 10 : 5);

      limiting.mishap = undefined;
      const clock = jest.spyOn(Date, 'now').mockReturnValue(reset * 1000);
      const { verdict } = await checkPassed(access).finally(() => clock.mockRestore());
      expect(verdict).toBe('SUPPORTED');
    },
  );

  it('gives up on a reply that never ends', async () => {
    github.mishap = (response) => response.write('{');
    expect((await checkPassed({ deadlineMs: 100 })).evidence).toEqual({ failure: 'timed_out' });
  });

  it('says when to come back if the limit is met between the run and its jobs', async () => {
    github.mishap = (response, { url }) => url.includes('/jobs') && reply(response, 403, {}, spent);
    const { claims, run } = await checkPassed();
    expect(claims[0].evidence).toEqual({
      cause: 'rate_limited',
      retryAt: new Date(reset * 1000).toISOString(),
    });
    expect(run.verdict).toBe('INCONCLUSIVE');
  });
});

describe('an ordered run with a skipped job', () => {
  const deliveryFor = (jobs?: string[]) => ({
    acceptance: { method: 'ci-run' },
    payload: { repository: REPOSITORY, workflow: 'ci.yml', commit: COMMIT, ...(jobs && { jobs }) },
    result: { runUrl: urlOf(105) },
  });

  it.each([
    [undefined, 'NOT_CHECKED'],
    [['test'], 'CONTRADICTED'],
    [['lint'], 'SUPPORTED'],
    [[], 'SUPPORTED'],
  ])('where the jobs %j must pass is %s, also when checked again', async (jobs, verdict) => {
    const delivery = deliveryFor(jobs);
    const { evidence, ...result } = await run(delivery);
    expect(result.verdict).toBe(verdict);
    expect(await recheck({ delivery, evidence })).toEqual({ ok: true, verdict });
  });

  it('keeps the verdict that it was given before that rule', async () => {
    const evidence = { readAt: '2027-01-01T00:00:00Z', latest: github.attempts[5], earlier: {} };
    const again = await recheck({ delivery: deliveryFor(), evidence });
    expect(again).toEqual({ ok: true, verdict: 'SUPPORTED' });
  });
});

describe('a private run', () => {
  const checkWith = (privateRepositories, runUrl = urlOf(104, SECRET)) =>
    check(runUrl, 'Run 104 passed.', { token: TOKEN, privateRepositories });

  it.each([['all'], [[SECRET]], [['Example-Org/*']]])('is read with the grant %j', async (grant) =>
    expect((await checkWith(grant)).verdict).toBe('SUPPORTED'),
  );

  it.each([[[]], [[REPOSITORY, 'example/*', 'example-org/sec']]])(
    'looks like none with %j',
    async (grant) => expect((await checkWith(grant)).evidence).toEqual({ failure: 'not_found' }),
  );

  it('is not given away by a refusal, or reached through a rename', async () => {
    github.mishap = (response) => reply(response, 403, { message: 'SAML enforcement' });
    expect((await checkWith([])).evidence).toEqual({ failure: 'not_found' });
    github.mishap = (response, { url }) =>
      url.includes('/ledger/') &&
      reply(response, 301, {}, { location: url.replace('ledger', 'secret') });
    expect((await checkWith([REPOSITORY], urlOf(104))).evidence).toEqual({ failure: 'not_found' });
  });

  it('is shown to a seller only if it is the one that was ordered', async () => {
    const deliver = (changes) =>
      run(
        {
          acceptance: { method: 'ci-run' },
          payload: { repository: SECRET, workflow: 'ci.yml', commit: COMMIT, ...changes },
          result: { runUrl: urlOf(104, SECRET) },
        },
        { token: TOKEN, privateRepositories: ['example-org/*'] },
      );
    expect((await deliver({})).verdict).toBe('SUPPORTED');
    expect((await deliver({ workflow: 'other.yml' })).evidence).toEqual({ failure: 'not_found' });
    expect((await deliver({ repository: REPOSITORY })).evidence).toBeUndefined();
  });
});

describeWithShared('data/github', "GitHub's recorded replies", () => {
  const load = (file: string) => {
    const path = sharedPath(`data/github/${file}.json`);
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  };

  it.each([
    ['success-push', 'COMPLETE', 'All 8 jobs passed and the Test (macos-latest) job passed'],
    ['success-pull-request', 'COMPLETE', 'The Build & Test workflow passed on commit 6f96b26'],
    ['failure-workflow-run', 'FAILED', 'The otel-export-axiom job failed on main'],
    ['failure-fork', 'FAILED', 'The "Validate PR title" job failed'],
    ['cancelled', 'FAILED', 'The workflow was cancelled'],
    ['startup-failure', 'FAILED', 'The workflow failed'],
    ['attempt-1-action-required', 'FAILED', 'Attempt 1 ran on commit b49a973'],
    ['attempt-2-success', 'INCONCLUSIVE', 'Attempt 2 ran on commit b49a973'],
    ['in-progress', 'INCONCLUSIVE', 'The workflow ran on commit f6a5c19'],
  ])('%s is %s, and supports: %s', async (stem, standing, words) => {
    const recorded = { run: load(`${stem}.run`), jobs: load(`${stem}.jobs`) };
    github.attempts.push(recorded);
    const { verdict, run } = await check(
      recorded.run.html_url,
      `${words} in run ${recorded.run.id}.`,
    );
    expect([verdict, run.verdict]).toEqual(['SUPPORTED', standing]);
  });
});
