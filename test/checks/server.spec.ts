import { createHash } from 'node:crypto';
import { constants, deflateRawSync } from 'node:zlib';
import { recheck } from '#verifiers';
import { registerAgent } from '../support/api.js';
import { runCli } from '../support/cli.js';
import { ADMIN_KEY, createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { openMarket } from '../support/market.js';
import { attemptOf, COMMIT, TOKEN, urlOf, useGithub } from './support/github.js';
import { linesOfText, pdfOf } from './support/pdf.js';

const SECRET = 'example-org/secret';
const github = useGithub(
  attemptOf(101, { lint: 'success' }),
  attemptOf(104, { lint: 'success' }, { repository: { full_name: SECRET, private: true } }),
);

let deployment: Deployment;
let server: Node;
beforeAll(async () => {
  deployment = await createDeployment({ GITHUB_API_URL: github.url, GITHUB_TOKEN: TOKEN });
  server = await deployment.start();
}, 120_000);
afterAll(() => deployment.remove());

const passed = (id: number, repository?: string) => ({
  method: 'ci-run',
  runUrl: urlOf(id, repository),
  text: `Run ${id} passed.`,
});
const inPdf = (pdf: Buffer) => ({
  method: 'quote',
  quote: 'Delivery note',
  source: { pdf: pdf.toString('base64') },
});
const sha256 = createHash('sha256').update('the report').digest('hex');

describe('a recorded check', () => {
  it('is reached again from its receipt alone, and rests on the evidence there', async () => {
    const { code, stdout } = await runCli(
      [
        'check',
        urlOf(101),
        '--claims',
        'Run 101 passed.',
        '--record',
        '--url',
        server.url,
        '--json',
      ],
      { API_KEY: ADMIN_KEY, GITHUB_API_URL: github.url },
    );
    const { id, run, receipt } = JSON.parse(stdout);
    expect([code, run.verdict]).toEqual([0, 'COMPLETE']);
    expect((await server.admin.read(`/v1/checks/${id}`)).run).toEqual(run);
    expect(await server.stranger.read(`/v1/checks/${id}`)).not.toHaveProperty('run');
    expect(stdout).not.toContain(TOKEN);

    github.requests = [];
    const { value } = receipt.content;
    expect(await recheck(value)).toEqual({ ok: true, verdict: 'SUPPORTED' });
    value.evidence.latest.run.conclusion = 'failure';
    expect(await recheck(value)).toEqual({ ok: true, verdict: 'CONTRADICTED' });
    expect(github.requests).toEqual([]);
  });

  it('keeps a value with keys of any name', async () => {
    const body =
      '{"method":"json-schema","schema":{"maxProperties":1},"value":{"__proto__":1,"toJSON":2}}';
    const { data, receipt } = await server.admin.write('/v1/checks', body);
    expect(data.verdict).toBe('CONTRADICTED');
    expect(await recheck(receipt.content.value)).toEqual({ ok: true, verdict: 'CONTRADICTED' });
  });
});

describe('a private repository', () => {
  it('is open to the operator, and to an agent only while it has a grant', async () => {
    const agent = await registerAgent(server);
    const path = `/v1/agents/${agent.id}/repositories`;
    const reasonFor = async (caller, more = {}) =>
      (await caller.write('/v1/checks', { ...passed(104, SECRET), ...more })).data.claims[0].reason;

    expect((await agent.write('/v1/checks', passed(101))).data.verdict).toBe('SUPPORTED');
    expect(await reasonFor(server.admin)).toBe('matches_record');
    expect(await reasonFor(server.admin, { agentId: agent.id })).toBe('run_not_found');
    expect((await agent.post(path, { repositories: [SECRET] })).status).toBe(403);
    expect(await reasonFor(agent)).toBe('run_not_found');

    const { receipt } = await server.admin.write(path, { repositories: [SECRET] });
    expect(receipt.leaf).not.toContain('secret');
    expect(await server.admin.read(path)).toEqual({ repositories: [SECRET] });
    expect(await reasonFor(agent)).toBe('matches_record');
    await server.admin.write(path, { repositories: [] });
    expect(await reasonFor(agent)).toBe('run_not_found');
  });
});

describe('a purchase', () => {
  it.each([
    [
      'ci-run',
      { repository: SECRET, workflow: 'ci.yml', commit: COMMIT },
      { runUrl: urlOf(104, SECRET) },
      'settled',
    ],
    ['json-schema', { schema: { required: ['total'] } }, { value: { sum: 1 } }, 'refunded'],
    ['sha256', { sha256 }, { text: 'the report' }, 'settled'],
  ])('is decided by %s', async (method, payload, result, status) => {
    const market = await openMarket(server, { listing: { acceptance: { method } } });
    await server.admin.write(`/v1/agents/${market.buyer.id}/repositories`, {
      repositories: [SECRET],
    });
    expect((await market.buy({ payload: {} })).status).toBe(422);
    const { id } = (await market.buy({ payload })).body.data;
    await market.reaches(id, 'escrowed');
    await market.seller.write(`/v1/purchases/${id}/delivery`, { result });
    await market.reaches(id, status);

    const [check] = await server.admin.read(`/v1/checks?agentId=${market.seller.id}`);
    const { content } = await market.seller.read(`/v1/receipts/${check.id}`);
    expect(await recheck(content.value)).toEqual({ ok: true, verdict: check.verdict });
  });
});

describe("an agent's tracked claims", () => {
  it('are 25 at most, even when all are asked for at once, and a stop frees one place', async () => {
    const agent = await registerAgent(server);
    const track = async (count: number) => {
      const ask = () => agent.post('/v1/tracked-claims', { text: 'The sky is blue.' });
      return (await Promise.all(Array.from({ length: count }, ask))).map(({ body }) => body);
    };
    const refusalsAmong = (answers) => answers.flatMap(({ code }) => code ?? []);
    const answers = await track(30);
    expect(refusalsAmong(answers)).toEqual(Array(5).fill('too_many_tracked_claims'));
    await agent.write(`/v1/tracked-claims/${answers.find(({ data }) => data).data.id}/stop`, {});
    expect(refusalsAmong(await track(3))).toEqual(Array(2).fill('too_many_tracked_claims'));
  });
});

describe('a check that asks for too much', () => {
  /** A megabyte that inflates to a gigabyte of spaces. */
  function swellingPdf() {
    const block = deflateRawSync(Buffer.alloc(1 << 20, ' '), {
      finishFlush: constants.Z_FULL_FLUSH,
    });
    return pdfOf(
      Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(1024).fill(block), deflateRawSync('')]),
    );
  }

  it.each([
    [
      'time',
      () => ({
        method: 'json-schema',
        schema: { pattern: '^(a+)+$' },
        value: `${'a'.repeat(64)}!`,
      }),
    ],
    ['memory', () => inPdf(swellingPdf())],
  ])(
    '%s is stopped, and others go on',
    async (_name, body) => {
      const costly = server.admin.write('/v1/checks', body());
      expect((await server.admin.write('/v1/checks', passed(101))).data.verdict).toBe('SUPPORTED');
      expect((await costly).data).toMatchObject({
        verdict: 'NOT_CHECKED',
        claims: [{ reason: 'too_costly' }],
      });
      const next = await server.admin.write(
        '/v1/checks',
        inPdf(pdfOf(linesOfText('Delivery note'))),
      );
      expect(next.data.verdict).toBe('SUPPORTED');
    },
    150_000,
  );
});
