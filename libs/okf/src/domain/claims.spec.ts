import fc from 'fast-check';
import { Bundle } from '#concepts';
import { statementsOf } from './claims.js';
import { verdictOf } from './outcome.js';

function statements(method, body: string) {
  const bytes = Buffer.from(`---\ntype: T\ntitle: Tea\nsources: [{id: a}, {id: b}]\n---\n${body}`);
  const bundle = new Bundle(new Map([['a.md', { size: bytes.length, read: () => bytes }]]));
  return statementsOf(bundle.concept('a.md'), method);
}
const sentences = (body: string) => statements('verify', body).map(({ text }) => text);
const cited = (body: string) =>
  statements('cite', body).map(({ text, source }) => `${source}: ${text}`);

describe('what verify checks', () => {
  it.each([
    [
      'Tea is a\nplant. Dr. No drinks it.[^a] It is green.',
      ['Tea is a plant.', 'Dr. No drinks it.', 'It is green.'],
    ],
    ['# Label\n\n## Tea is old.\n\n```\ncode\n```\n\n---', ['Tea is old.']],
    [
      '> Tea is\n> hot.\n\n- [x] It is [wet](https://x.example/a).',
      ['Tea is hot.', '[x] It is wet.'],
    ],
    [
      'Tea is old. It grows in:\n\n- India\n- Kenya',
      ['Tea is old.', 'It grows in: India', 'It grows in: Kenya'],
    ],
    ['## **Tea is old.**\n## "It is hot."\n## *Label*', ['**Tea is old.', '"It is hot."']],
    ['Tea cures all:\n\n-\n', ['Tea cures all:']],
    ['| Tea | Colour |\n|--|--|\n| Sencha. Yes | green |', ['| Sencha. Yes | green |']],
    ['Tea.\n[^A]: A label\n[^1]: An aside.', ['Tea.', 'An aside.']],
    ['<p>Tea is blue.</p>', ['<p>Tea is blue.</p>']],
  ])('in %j', (body, expected) => {
    expect(sentences(body)).toEqual(expected);
  });

  it('gives each its line and what it stands under', () => {
    expect(statements('verify', '# Old\n# Kinds\n\nSencha is a tea.\nIt is green.\n')[1]).toEqual({
      text: 'It is green.',
      line: 5,
      context: 'Tea > Kinds\nSencha is a tea.',
    });
  });

  it('names its limit', () => {
    expect(sentences('- Tea.\n'.repeat(500))).toHaveLength(500);
    expect(() => sentences('- Tea.\n'.repeat(501))).toThrow(/limit of 500 claims/);
  });

  it('reads past a run of blanks that would hold the parser for minutes', () => {
    const [one, two] = statements('verify', `Tea${' '.repeat(200_000)}is green.\nIt is hot.`);
    expect([one.text, two.line]).toEqual(['Tea is green.', 2]);
  });

  it('repeats no more of a lead-in than shows each item to be too long', () => {
    const found = sentences(`${'tea '.repeat(10_000)}is:\n\n${'- wet\n'.repeat(3)}`);
    expect(found.map(({ length }) => length)).toEqual([1501, 1501, 1501]);
  });

  it('leaves out no word of a paragraph, list or quotation', () => {
    const gap = fc.constantFrom(
      ' ',
      '. ',
      ':\n- ',
      '\n',
      '\n\n',
      '\n  - ',
      '\n> ',
      '.[^a] ',
      ' *',
      '? ',
      ' `',
    );
    fc.assert(
      fc.property(fc.array(gap, { maxLength: 25 }), (gaps) => {
        const checked = sentences(gaps.map((each, i) => `W${i}w${each}`).join('') + 'End.').join(
          ' ',
        );
        for (const i of gaps.keys()) expect(checked).toContain(`W${i}w`);
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});

describe('what cite checks', () => {
  it.each([
    ['Tea is a\nplant. It is green. [^a] Nobody knows why.', ['a: Tea is a plant. It is green.']],
    ['Tea is green.[^a] It is hot[^b].', ['a: Tea is green.', 'b: It is hot.']],
    ['As the book[^a] says, tea is green. Fine.', ['a: As the book says, tea is green.']],
    ['Tea is green[^a] and hot[^b] too.', ['a: Tea is green', 'b: and hot too.']],
    ['Tea is green.[^a][^b], [^a]', ['a: Tea is green.', 'b: Tea is green.']],
    ['Write `[^a]` or \\[^a].\n\n```\nx[^a]\n```\n\n[^a]: A label', []],
    ['It grows in:[^a]\n- India\n- Kenya[^b]', ['a: It grows in: India', 'b: It grows in: Kenya']],
    [
      '| Tea | Is |\n|--|--|\n| Sencha | green [^a] |\n| Pu-erh | dark |',
      ['a: | Sencha | green |'],
    ],
    ['It cures:[^a]\n- thirst[^b]', ['b: It cures: thirst', 'a: It cures:']],
    ['Tea is green.[^nobody](really)', ['nobody: Tea is green.(really)']],
  ])('in %j', (body, expected) => {
    expect(cited(body)).toEqual(expected);
  });
});

it('supports a concept only if it has claims and each is supported', () => {
  const verdicts = fc.array(fc.constantFrom('SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED'), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(verdicts, (each) => {
      const whole = verdictOf(each.map((verdict) => ({ verdict })));
      expect(whole === 'SUPPORTED').toBe([...new Set(each)].join() === 'SUPPORTED');
      expect(whole === 'CONTRADICTED').toBe(each.includes('CONTRADICTED'));
    }),
    { seed: 1 },
  );
});
