import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { ledgerEvent } from '#schemas';
import { CLAIM, MISHAPS, PAGES, ruling, useProviders } from '../checks/support/providers.js';
import { registerAgent } from '../support/api.js';
import { runCli } from '../support/cli.js';
import { ADMIN_KEY, createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { describeWithShared, sharedPath } from '../support/shared.js';

const providers = useProviders();
const scratch = mkdtempSync(join(tmpdir(), 'counterfoil-okf-'));
let deployment: Deployment;
let server: Node;

const visits: string[] = [];
const site = createServer(({ url }, response) => {
  visits.push(url);
  if (url === '/moved') response.writeHead(302, { location: '/rules' }).end();
  else if (url !== '/rules') response.writeHead(404).end();
  else {
    response.setHeader('content-type', 'text/html; charset=ISO-8859-1');
    response.end(Buffer.from('<script>no</script><p>The café opens at nine.</p>', 'latin1'));
  }
});
const siteUrl = () => `http://127.0.0.1:${site.address().port}`;

beforeAll(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  deployment = await createDeployment(providers.settings);
  server = await deployment.start();
}, 120_000);

afterAll(() => {
  site.close();
  rmSync(scratch, { recursive: true });
  return deployment.remove();
});

const POLICY = '---\ntype: Policy\nstatus: deprecated\n---\nReturns are accepted for 30 days.\n';
const citing = (resource: string, claim = 'Goods may come back within 30 days.', more = '') =>
  `---\ntype: Note # ours\n${more}sources:\n  - { id: p, resource: "${resource}" }\n---\n\n${claim}[^p]\n`;
const note = (body: string) => `---\ntype: Note\n---\n${body}\n`;
const frontmatterOf = (text: string) => parse(text.split(/^\ufeff?---\r?$/m)[1]);
const asked = (task: string) => providers.calls.filter((call) => call.task === task);

function bundleOf(files: Record<string, string | Buffer> = {}) {
  const root = join(mkdtempSync(join(scratch, 'run-')), 'bundle');
  const write = (path: string, text: string | Buffer) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const run = (command: string, ...args: string[]) =>
    runCli(['okf', command, root, ...args], { URL: server.url, ADMIN_KEY });
  return {
    root,
    write,
    run,
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    async okf(command: string, ...args: string[]) {
      const { code, stdout, stderr } = await run(command, '--json', ...args);
      expect(stderr).toBe('');
      const { concepts } = JSON.parse(stdout);
      return { code, ...Object.fromEntries(concepts.map((each) => [each.path, each])) };
    },
  };
}

/** The route's report on `a.md`. */
async function stampOne(method: string, text: string, as = server.admin, headers = {}) {
  const files = [
    { path: 'a.md', text },
    { path: 'policy.md', text: POLICY },
  ];
  const { data } = await as.write('/v1/okf/stamps', { method, files, only: ['a.md'] }, headers);
  return data.concepts[0];
}

describe('okf cite', () => {
  it('stamps with a receipt, and checks again only what has changed', async () => {
    const original = `\ufeff${citing('../policy.md')}`.replaceAll('\n', '\r\n');
    const bundle = bundleOf({
      'n/a.md': original,
      'n/b.md': citing('/policy.md'),
      'policy.md': POLICY,
    });
    chmodSync(join(bundle.root, 'n/a.md'), 0o640);
    const first = await bundle.okf('cite');
    expect(first).toMatchObject({
      code: 0,
      'n/a.md': { stamped: true },
      'policy.md': { outcome: 'skipped' },
    });
    const stamped = bundle.read('n/a.md');
    expect(stamped.replace(/verified:[^]*?(?=---\r\n)/, '')).toBe(original);
    expect(stamped).not.toMatch(/[^\r]\n/);
    expect(statSync(join(bundle.root, 'n/a.md')).mode & 0o777).toBe(0o640);
    expect(stamped.split('\n')[first['n/a.md'].claims[0].line - 1]).toMatch(/^Goods/);

    const { verified, x_citation } = frontmatterOf(stamped);
    const receipt = await server.admin.read(`/v1/receipts/${verified[0].receipt}`);
    const { verifierKey } = await server.stranger.read('/v1/log');
    expect(verifyReceipt(receipt, parseVerifierKey(verifierKey)).ok).toBe(true);
    const { type, facts } = JSON.parse(receipt.leaf);
    expect(facts).toMatchObject({ verdict: 'SUPPORTED', sha256: x_citation.sha256 });
    expect(
      ledgerEvent.safeParse({ type, facts, content: receipt.content.value }).error,
    ).toBeUndefined();

    providers.reset();
    appendFileSync(join(bundle.root, 'n/b.md'), '\nA later thought.[^p]\n');
    expect(await bundle.okf('status')).toMatchObject({
      code: 1,
      'n/a.md': { status: 'stamped' },
      'n/b.md': { status: 'stale' },
    });
    expect(await bundle.okf('cite')).toMatchObject({
      code: 0,
      'n/a.md': { outcome: 'unchanged', stamped: true },
      'n/b.md': { outcome: 'checked', stamped: true },
    });
    expect(asked('citation')).toHaveLength(1);
    expect(bundle.read('n/a.md')).toBe(stamped);
    expect(frontmatterOf(bundle.read('n/b.md')).verified).toHaveLength(1);

    bundle.write('policy.md', POLICY.replace('30', '14'));
    const quote = 'Returns are accepted for 14 days.';
    providers.says.citation = () => ({
      stance: 'refute',
      strength: 1,
      reason: 'It says 14.',
      quote,
    });
    providers.says.attribution = () => ({ states: 'no' });
    const { code, stdout } = await bundle.run('cite', 'n/a.md');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/CONTRADICTED +Goods may/)]);
    expect(frontmatterOf(bundle.read('n/a.md'))).toMatchObject({
      x_citation: { verdict: 'contradicted' },
    });
    expect(bundle.read('n/a.md')).not.toContain('verified');
  });

  it('reports on a dry run, and changes nothing', async () => {
    const files = {
      'good.md': citing('policy.md'),
      'half|way.md': `${citing('policy.md')}\nSo are <b>pets</b>.[^nobody]\n`,
      'silent.md': note('It cites nothing.'),
      'broken.md': '---\ntype: [\n---\n',
      'policy.md': POLICY,
    };
    const bundle = bundleOf(files);
    const report = join(bundle.root, '../report.md');
    expect(await bundle.okf('cite', '--dry', '--report', report)).toMatchObject({
      code: 3,
      'good.md': { stamped: true },
      'half|way.md': {
        stamped: false,
        claims: [{ reason: 'supports' }, { reason: 'unverifiable', line: 9 }],
      },
      'silent.md': { stamped: false, verdict: 'NOT_CHECKED' },
      'broken.md': { outcome: 'invalid', detail: expect.stringMatching(/^Line \d+: .*not YAML/) },
    });
    for (const [path, text] of Object.entries(files)) expect(bundle.read(path)).toBe(text);
    const written = readFileSync(report, 'utf8');
    expect(written).toContain('| ` half\\|way.md ` | NOT_CHECKED | 2 | 1 | 1 | ` unverifiable ` |');
    expect(written).toContain('` So are <b>pets</b>. `');
    expect((await bundle.run('cite', '--report', join(bundle.root, 'good.md'))).code).toBe(2);
  });

  it('reaches no file outside the bundle, and no private address', async () => {
    const bundle = bundleOf({ '.hidden.md': 'A hidden rule.', 'policy.md': POLICY });
    const outside = join(bundle.root, '../outside.md');
    writeFileSync(outside, 'An outside rule.');
    symlinkSync(outside, join(bundle.root, 'link.md'));
    symlinkSync(dirname(outside), join(bundle.root, 'up'));
    const resources = [
      '../outside.md',
      outside,
      `file://${outside}`,
      'link.md',
      'up/outside.md',
      '.hidden.md',
    ];
    const urls = [`${siteUrl()}/rules`, `${siteUrl().replace('127.0.0.1', 'localhost')}/rules`];
    [...resources, ...urls].forEach((resource, i) => bundle.write(`${i}.md`, citing(resource)));

    const found = await bundle.okf('cite');
    resources.forEach((_, i) =>
      expect(found[`${i}.md`].claims).toMatchObject([{ reason: 'unverifiable' }]),
    );
    for (const path of ['6.md', '7.md'])
      expect(found[path].claims[0].detail).toMatch(/private address/);
    expect([found.code, providers.calls, visits]).toEqual([3, [], []]);
    expect(readFileSync(outside, 'utf8')).toBe('An outside rule.');
  });

  it('leaves alone a file that is edited during its check', async () => {
    const bundle = bundleOf({ 'a.md': citing('policy.md'), 'policy.md': POLICY });
    providers.says.attribution = () => (
      bundle.write('a.md', note('Rewritten.')),
      { states: 'yes' }
    );
    expect(await bundle.okf('cite')).toMatchObject({ code: 3, 'a.md': { outcome: 'interrupted' } });
    expect(bundle.read('a.md')).toBe(note('Rewritten.'));
  });
});

describe('okf verify', () => {
  it('stamps a concept only if every sentence survives', async () => {
    const [REFUTED, OPINION] = ['The Marrow Bridge is made of glass.', 'We should admire it more.'];
    providers.says.lane = (data) => {
      if (data.claim === OPINION) return ruling('insufficient', 0.5, 0)(data);
      return data.claim === REFUTED ? ruling('refute', 0.02)(data) : ruling('support', 0.97)(data);
    };
    const bundle = bundleOf({
      'true.md': note(`# Bridges\n\n${CLAIM}`),
      'false.md': note(`${CLAIM} ${REFUTED}`),
      'mixed.md': note(`${CLAIM} ${OPINION}`),
    });
    expect(await bundle.okf('verify')).toMatchObject({
      code: 1,
      'true.md': { verdict: 'SUPPORTED', stamped: true },
      'false.md': { verdict: 'CONTRADICTED', stamped: false },
      'mixed.md': { verdict: 'NOT_CHECKED', stamped: false },
    });
    const { verified, x_verification } = frontmatterOf(bundle.read('true.md'));
    expect(verified).toMatchObject([
      { by: expect.stringMatching(/^counterfoil\//), method: 'verify' },
    ]);
    expect(x_verification.claims).toMatchObject([
      {
        claim: CLAIM,
        label: 'SUPPORTED',
        truth_score: 97,
        sources: expect.arrayContaining([PAGES[0].url]),
      },
    ]);
    expect(frontmatterOf(bundle.read('false.md')).verified).toBeUndefined();
  });
});

describe('the route', () => {
  it('gives no stamp for a quote that the judge made up', async () => {
    const quote = 'Goods may come back within 30 days.';
    providers.says.citation = () => ({ stance: 'support', strength: 1, reason: 'As told.', quote });
    expect(await stampOne('cite', citing('policy.md'))).toMatchObject({
      verdict: 'NOT_CHECKED',
      stamped: false,
    });
  });

  it('asks no judge about a sum', async () => {
    expect(await stampOne('verify', note('17 * 23 = 400.'))).toMatchObject({
      verdict: 'CONTRADICTED',
      stamped: false,
    });
    expect(providers.calls).toEqual([]);
  });

  it('takes no typed result on trust', async () => {
    providers.says.attribution = () => ({ states: 'partly' });
    const { text } = await stampOne('cite', citing('policy.md'));
    const typed = text.replace('"not_checked"', '"supported"');
    expect(await stampOne('cite', typed)).toMatchObject({ outcome: 'checked', stamped: false });
    expect(frontmatterOf((await stampOne('verify', typed)).text).verified).toMatchObject([
      { method: 'verify' },
    ]);
  });

  it('takes back a typed stamp that the log refutes, and calls no unknown one stamped', async () => {
    providers.says.attribution = () => ({ states: 'partly' });
    const { text } = await stampOne('cite', citing('policy.md'));
    const { by, at, receipt } = frontmatterOf(text).x_citation;
    const stamp = `verified: [{ by: ${by}, at: ${at}, method: cite, receipt: ${receipt} }]`;
    const typed = text
      .replace('"not_checked"', '"supported"')
      .replace('x_citation:', `${stamp}\nx_citation:`);
    expect(frontmatterOf((await stampOne('verify', typed)).text).verified).toMatchObject([
      { method: 'verify' },
    ]);
    providers.mishap = (_, response) => MISHAPS.unauthorized(response);
    const foreign = typed.replaceAll(receipt, '01940000-0000-7000-8000-000000000001');
    expect(await stampOne('cite', foreign)).toMatchObject({
      outcome: 'interrupted',
      stamped: false,
    });
  });

  it('fetches only so many pages for one request', async () => {
    const ids = Array.from({ length: 251 }, (_, i) => `s${i}`);
    const sources = JSON.stringify(ids.map((id) => ({ id, resource: siteUrl() })));
    const body = ids.map((id) => `Tea.[^${id}]`).join('\n\n');
    const text = `---\ntype: Note\nsources: ${sources}\n---\n${body}\n`;
    const files = ['a.md', 'b.md'].map((path) => ({ path, text }));
    const { data } = await server.admin.write('/v1/okf/stamps', { method: 'cite', files });
    const claims = data.concepts.flatMap((concept) => concept.claims);
    expect(claims.filter(({ detail }) => /500 pages at most/.test(detail))).toMatchObject(
      Array(2).fill({ verdict: 'NOT_CHECKED', reason: 'source_unreachable' }),
    );
  });

  it('records nothing of a concept with no claim, and takes back its stamp', async () => {
    const { text } = await stampOne('cite', citing('policy.md'));
    const size = await server.size();
    const bare = await stampOne('cite', text.replace('.[^p]', '.'));
    expect(bare).toMatchObject({ verdict: 'NOT_CHECKED', stamped: false, receiptId: null });
    expect(frontmatterOf(bare.text).verified).toBeUndefined();
    expect(await server.size()).toBe(size);
  });

  it('records only so much for one request, and does the rest when it is sent again', async () => {
    const text = note('Tea.[^nobody]\n\n'.repeat(499));
    const files = ['a.md', 'b.md', 'c.md'].map((path) => ({ path, text }));
    const send = async () =>
      (
        await server.admin.write(
          '/v1/okf/stamps',
          { method: 'cite', files },
          { 'idempotency-key': 'many' },
        )
      ).data.concepts;
    expect((await send()).filter(({ receiptId }) => !receiptId)).toMatchObject([
      { outcome: 'interrupted', detail: expect.stringMatching(/1,000 claims and concepts/) },
    ]);
    expect((await send()).map(({ outcome }) => outcome)).toEqual(Array(3).fill('checked'));
  });

  it('withdraws every stamp of its own from a concept that either command contradicts', async () => {
    const cited = await stampOne('cite', citing('policy.md', CLAIM, 'verified: { by: human:a }\n'));
    providers.says.lane = ruling('refute', 0.02);
    const { text } = await stampOne('verify', cited.text);
    expect(frontmatterOf(text).verified).toEqual([{ by: 'human:a' }]);
    expect(await stampOne('cite', text)).toMatchObject({ verdict: 'SUPPORTED', stamped: false });
  });

  it('checks again, once, when stale_after passes', async () => {
    let patienceMs = 300;
    const { text, staleAfter } = await eventually(async () => {
      const staleAfter = new Date(Date.now() + (patienceMs *= 2)).toISOString();
      const { text } = await stampOne(
        'cite',
        citing('policy.md', CLAIM, `stale_after: ${staleAfter}\n`),
      );
      expect(frontmatterOf(text).x_citation.at < staleAfter).toBe(true);
      return { text, staleAfter };
    });
    await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(staleAfter)));
    const again = await stampOne('cite', text);
    expect(again.outcome).toBe('checked');
    expect(again.claims[0].checkId).not.toBe(frontmatterOf(text).x_citation.claims[0].check);
    expect((await stampOne('cite', again.text)).outcome).toBe('unchanged');
  });

  it('writes no result in an outage, but takes back a stale stamp', async () => {
    const { text } = await stampOne('cite', citing('policy.md'));
    providers.mishap = (_, response) => MISHAPS.unauthorized(response);
    const untouched = await stampOne('cite', citing('policy.md'));
    expect(untouched).toMatchObject({
      outcome: 'interrupted',
      detail: expect.stringMatching(/refused its key/),
    });
    expect(untouched.text).toBeUndefined();
    const edited = await stampOne('cite', text.replace('30 days.[^p]', '90 days.[^p]'));
    expect(frontmatterOf(edited.text).verified).toBeUndefined();
  });

  it('keeps what it has judged when a checker fails, and does only the rest next time', async () => {
    const twice = `${citing('policy.md')}\nA month is allowed.[^p]\n`;
    providers.mishap = ({ data }, response) =>
      data.claim.includes('month') && MISHAPS.unauthorized(response);
    const half = await stampOne('cite', twice);
    expect(half).toMatchObject({ outcome: 'interrupted', stamped: false });
    providers.reset();
    const whole = await stampOne('cite', half.text);
    expect(whole.stamped).toBe(true);
    expect(asked('citation').map(({ data }) => data.claim)).toEqual(['A month is allowed.']);
  });

  it('answers a repeat from the log, and keeps the claims from other agents', async () => {
    const [agent, other] = [await registerAgent(server), await registerAgent(server)];
    const send = () => stampOne('cite', citing('policy.md'), agent, { 'idempotency-key': 'once' });
    const first = await send();
    expect(await send()).toEqual(first);
    expect(asked('citation')).toHaveLength(1);
    expect(await stampOne('cite', first.text, other)).toMatchObject({
      outcome: 'unchanged',
      claims: [],
    });
  });

  it.each([
    [{ files: [{ path: '../a.md', text: '' }] }, 'files[0].path'],
    [{ files: [{ path: 'a.md' }] }, 'files[0]'],
    [{ files: Array(2).fill({ path: 'a.md', text: '' }) }, 'files[1].path'],
    [{ files: [{ path: 'a.md', text: '' }], only: ['b.md'] }, 'only[0]'],
  ])('names the fault in %j', async (request, field) => {
    const { body } = await server.admin.post('/v1/okf/stamps', { method: 'cite', ...request });
    expect(body).toMatchObject({ status: 400, field });
  });
});

describeWithShared('data/okf', 'the published bundles', () => {
  it.each([
    ['acme_retail', 'cite', '\n', 3],
    ['okf-demo', 'verify', '\r\n', 3],
    // About a hundred evidence checks.
    ...(process.env.OKF_LONG ? [['acme_retail', 'verify', '\r\n', 6]] : []),
  ])(
    '%s keeps its comments, key order and line ends under %s',
    async (name, method, lineEnd, concepts) => {
      const bundle = bundleOf();
      cpSync(sharedPath(`data/okf/${name}`), bundle.root, { recursive: true });
      const paths = readdirSync(bundle.root, { recursive: true }).filter((path) =>
        path.endsWith('.md'),
      );
      const before = paths.map((path) => {
        const text = bundle
          .read(path)
          .replace(/^(status|verified|x_verification):/gm, '# a comment\n$&')
          // The test may reach no host but its own.
          .replace(/(?<=^ +resource: )https:\/\/[^/]+/gm, siteUrl())
          .replaceAll('\n', lineEnd);
        bundle.write(path, text);
        return text;
      });
      const found = await bundle.okf(method);

      const key = method === 'cite' ? 'x_citation' : 'x_verification';
      const withoutOurs = (text: string) =>
        text
          .replace(/^ {2}- \{ by: counterfoil.*\r?\n/m, '')
          .replace(/^verified:\r?\n(?! )/m, '')
          .replace(new RegExp(`^${key}:\\r?\\n( .*\\r?\\n)+`, 'm'), '');
      const changed = paths.filter((path, i) => bundle.read(path) !== before[i]);
      expect(changed).toHaveLength(concepts);
      expect(changed.filter((path) => found[path].stamped).length).toBeGreaterThan(1);
      paths.forEach((path, i) => {
        const after = bundle.read(path);
        expect(withoutOurs(after)).toBe(withoutOurs(before[i]));
        expect(after.replaceAll(lineEnd, '')).not.toMatch(/[\r\n]/);
        if (!changed.includes(path)) return;
        const keys = Object.keys(frontmatterOf(before[i]));
        expect(Object.keys(frontmatterOf(after)).slice(0, keys.length)).toEqual(keys);
      });
    },
    120_000,
  );
});

it('reads a cited page, through a redirect, where private addresses are allowed', async () => {
  await server.stop();
  server = await deployment.start(['serve'], { ALLOW_PRIVATE_URLS: 'true' });
  expect(await stampOne('cite', citing(`${siteUrl()}/moved`))).toMatchObject({ stamped: true });
  expect(asked('citation')[0].data.source.trim()).toBe('The café opens at nine.');

  const gone = await stampOne('cite', citing(`${siteUrl()}/gone`));
  expect(gone.claims).toMatchObject([
    { reason: 'source_unreachable', detail: expect.stringMatching(/404/) },
  ]);
  expect((await stampOne('cite', gone.text)).outcome).toBe('checked');
});
