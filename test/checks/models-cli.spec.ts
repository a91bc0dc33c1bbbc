import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readLabelled } from '../../apps/cli/src/check/eval/labelled-claims.js';
import { runCli } from '../support/cli.js';
import { reply } from './support/github.js';
import { CLAIM, LLAMA, PAGES, ruling, useProviders } from './support/providers.js';

const providers = useProviders();
const folder = mkdtempSync(join(tmpdir(), 'counterfoil-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const run = (...args: string[]) => runCli(args, providers.settings);

describe('counterfoil check', () => {
  it.each(['quorum', 'evidence'])(
    '%s exits 3 with no provider, and names the setting',
    async (method) => {
      const { code, stdout } = await runCli(['check', method, CLAIM]);
      expect([code, stdout]).toEqual([3, expect.stringContaining('Set COUNTERFOIL_MODELS')]);
    },
  );

  it('shows the votes, the lanes and the quote', async () => {
    providers.says.vote = () => 'FALSE';
    const [quorum, evidence, citation] = await Promise.all([
      run('check', 'quorum', CLAIM),
      run('check', 'evidence', CLAIM),
      run('check', 'citation', CLAIM, '--source', saved('page.html', `<p>${PAGES[1].text}</p>`)),
    ]);
    expect([quorum.code, evidence.code, citation.code]).toEqual([1, 0, 0]);
    expect(quorum.stdout).toMatch(/Vote FALSE +qwen3-32b \(qwen\)/);
    expect(evidence.stdout).toContain(`in March 1932." ${PAGES[0].url}`);
    expect(citation.stdout).toMatch(/Quote +Crowds gathered/);
  });
});

const STATED = { 'A is so.': 0.9, 'B is so.': 0.9, 'C is so.': 0.1, 'D is so.': 0.5 };
const judgeAsStated = () =>
  (providers.says.lane = (data) =>
    ruling(STATED[data.claim] > 0.5 ? 'support' : 'refute', STATED[data.claim])(data));

it('counterfoil compare says which claim has the better evidence', async () => {
  judgeAsStated();
  const { code, stdout } = await run('compare', 'C is so.', 'A is so.', '--json');
  expect([code, JSON.parse(stdout).outcome]).toEqual([0, { better: 'second', gap: -80 }]);
});

describe('counterfoil eval', () => {
  const file = saved(
    'claims.csv',
    'claim,label\nA is so.,true\nB is so.,false\nC is so.,false\nD is so.,true\n',
  );

  it('measures accuracy, coverage and calibration', async () => {
    judgeAsStated();
    const { code, stdout } = await run('eval', file, '--method', 'evidence', '--json');
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      coverage: 0.75,
      accuracy: 0.6667,
      wronglySupported: 1,
      wronglyContradicted: 0,
      calibration: {
        // (0.1² + 0.9² + 0.1² + 0.5²) / 4
        brier: 0.27,
        byScore: [
          { from: 0, claims: 1, stated: 0.1, observed: 0 },
          { from: 40, claims: 1, stated: 0.5, observed: 1 },
          { from: 80, claims: 2, stated: 0.9, observed: 0.5 },
        ],
      },
    });
  });

  it('waits out a rate limit, and exits 3 on any other outage', async () => {
    providers.mishap = ({ to, data }, response) => {
      if (data === 'D is so.') return reply(response, 500);
      const isFirst = providers.calls.filter((call) => call.to === LLAMA).length === 1;
      return to === LLAMA && isFirst && reply(response, 429, {}, { 'retry-after': '1' });
    };
    const { code, stdout } = await run('eval', file, '--concurrency', '1');
    expect(code).toBe(3);
    expect(stdout).toMatch(
      /3 of 4 claims[^]*Outages +1\. .*server error[^]*Wrongly SUPPORTED, line 3: B is so\./,
    );
  });

  it.each([
    [
      'a.jsonl',
      '\ufeff{"Text": "Zoë, \\"Z\\"", "label": true}\r\n\r\n{"claim": "B", "label": "NOT ENOUGH INFO"}',
    ],
    ['a.json', '[{"claim": "Zoë, \\"Z\\"", "label": 1}, {"claim": "B", "label": "unknown"}]'],
    [
      'a.CSV',
      Buffer.from(
        '\ufeffClaims, May\r\nsep=;\r\nLabel;Claim\r\nTRUE;"Zoë, ""Z"""\r\n;\r\nNot_Checked ; B \r\n',
        'utf16le',
      ),
    ],
    ['a.tsv', 'id\tclaim\tlabel\r1\tZoë, "Z"\tSupported\r2\tB\tunsure'],
  ])('reads %s', async (name, content) => {
    expect(await readLabelled(saved(name, content))).toMatchObject([
      { claim: 'Zoë, "Z"', label: true },
      { claim: 'B', label: null },
    ]);
  });

  it.each([
    ['b.csv', 'claim,label\nA,true\nB,-1', 'line 3: the label "-1" is not true, false or unknown'],
    ['b.csv', 'claim,label\nA, no,true', 'line 2: it has more cells than the header'],
    ['b.csv', 'statement,label\nA,true', 'it needs one "claim", and has 0'],
    ['b.csv', Buffer.from('claim,label\nZoë,true', 'latin1'), 'save the file as UTF-8'],
    ['b.csv', 'claim,label\n', 'it holds no claims'],
    ['b.jsonl', '{"claim": "A", "label": true}\n{"claim": "B"', 'b.jsonl: line 2:'],
  ])('refuses a faulty %s before it asks anything: %#', async (name, content, fault) => {
    await expect(readLabelled(saved(name, content))).rejects.toThrow(fault);
  });
});
