import fc from 'fast-check';
import { parse } from 'yaml';
import { readConcept } from './concept.js';
import { split } from './frontmatter.js';
import { Bundle, freshnessOf, rewrite, sealOf, stampsFor, stampsIn } from './index.js';
import { parseStaleAfter } from './stale-after.js';

const RECEIPT = '01940000-0000-7000-8000-000000000001';
const AT = '2027-01-02T10:00:00.000Z';
const stamp = { by: 'counterfoil/1.0.0', at: AT, method: 'cite', receipt: RECEIPT } as const;
const OURS = `{ by: counterfoil/1.0.0, at: ${AT}, method: cite, receipt: ${RECEIPT} }`;
const THEIRS = '{ by: human:a, at: 2026-01-01T00:00:00Z }';
const result = {
  ...stamp,
  method: undefined,
  verdict: 'supported',
  complete: true,
  salt: 's',
  sha256: 'h',
};
const claim = { text: 'A claim.', line: 1, verdict: 'SUPPORTED', reason: 'supports', detail: '' };

const fileWith = (yaml: string, body = 'A claim.\n') => `---\n${yaml}---\n${body}`;
const read = (text: string) => readConcept('a.md', text);
const bundleOf = (files: Record<string, string>) =>
  new Bundle(
    new Map(
      Object.entries(files).map(([path, text]) => [
        path,
        { size: text.length, read: () => Buffer.from(text) },
      ]),
    ),
  );

const SPELLINGS = [
  ['', `verified:\n  - ${OURS}\n`],
  ['verified:\n', `verified:\n  - ${OURS}\n`],
  ['verified: ~ # later\n', `verified:  # later\n  - ${OURS}\n`],
  ['verified: []\n', `verified: [${OURS}]\n`],
  [`verified: [${THEIRS}] # one\n`, `verified: [${THEIRS}, ${OURS}] # one\n`],
  [`verified: [\n  ${THEIRS}, # one\n ]\n`, `verified: [\n  ${THEIRS}, ${OURS}, # one\n ]\n`],
  [`verified: ${THEIRS} # bare\n`, `verified: [${THEIRS}, ${OURS}] # bare\n`],
  [`verified:\n- ${THEIRS} # one\n# more\n`, `verified:\n- ${THEIRS} # one\n- ${OURS}\n# more\n`],
  [
    'verified:\n    -   by: human:a\n        note: |\n          fine\n\n',
    `verified:\n    -   by: human:a\n        note: |\n          fine\n    - ${OURS}\n\n`,
  ],
  [
    'verified: # bare\n  by: human:a # me\n  at: 2026-01-01\n',
    `verified: # bare\n  - by: human:a # me\n    at: 2026-01-01\n  - ${OURS}\n`,
  ],
];

describe('stamping', () => {
  it.each(SPELLINGS)('adds to %j', (before, after) => {
    expect(rewrite(read(fileWith(`type: T\n${before}`)), [stamp])).toBe(
      fileWith(`type: T\n${after}`),
    );
  });

  it.each([
    [`verified:\n  - ${OURS}\n`, ''],
    [`verified: ${OURS}\n`, ''],
    [`verified: [${OURS}, ${OURS}]\n`, ''],
    [`verified: # why\n  # note\n  - ${OURS} # mine\n`, '# why\n  # note\n  # mine\n'],
    [`verified: [${OURS}, ${THEIRS}, ${OURS}]\n`, `verified: [${THEIRS}]\n`],
    [`verified:\n- by: counterfoil/0.1\n  at: x\n- ${THEIRS}\n`, `verified:\n- ${THEIRS}\n`],
  ])('withdraws only its own from %j', (before, after) => {
    expect(rewrite(read(fileWith(`type: T\n${before}z: 1\n`)), [])).toBe(
      fileWith(`type: T\n${after}z: 1\n`),
    );
  });

  it('replaces an earlier result where it stands', () => {
    const before =
      'type: T\n# above\nx_citation:\n  by: other/1\n  claims:\n    - a: b\n\n# below\nz: 1\n';
    const text = rewrite(read(fileWith(before)), [], { method: 'cite', result, claims: [] });
    expect(text).toMatch(/^---\ntype: T\n# above\nx_citation:\n( {2}.*\n)+\n# below\nz: 1\n---\n/);
    expect(text).not.toContain('other/1');
  });

  it('lists fifty claims at most, with every one that failed before any that held', () => {
    const claims = [
      ...Array(60)
        .fill(0)
        .map(() => ({ ...claim })),
      { ...claim, verdict: 'CONTRADICTED' },
    ];
    const text = rewrite(read(fileWith('type: T\n')), [], { method: 'cite', result, claims });
    const { claims: listed, more_claims } = read(text).data.x_citation;
    expect([listed.length, listed.at(-1).verdict, more_claims]).toEqual([50, 'contradicted', 11]);
  });

  it('writes no file that it could not read again', () => {
    const full = read(fileWith('type: T\n').padEnd(256 * 1024, 'x'));
    expect(() => rewrite(full, [stamp])).toThrow(/limit of 256 KiB/);
  });

  it('refuses a stamp that would change what another key means', () => {
    const concept = read(fileWith(`type: T\nverified: &v\n  - ${THEIRS}\ncopy: *v\n`));
    expect(() => rewrite(concept, [stamp])).toThrow(/would change the rest/);
  });

  it('only adds to a file, in its own line ends, and says any claim in plain YAML', () => {
    const entries = fc.shuffledSubarray([
      '# a comment\n',
      '\n',
      'title: "Čaj: 5 o\'clock"   # why\n',
      'tags: [a,   b]\n',
      'notes: |+\n  kept\n\n',
      'n: 0x1F\n',
      'sources:\n- id: a\n  resource: b.md\n',
    ]);
    const forms = fc.record({
      before: entries,
      verified: fc.constantFrom(
        ...SPELLINGS.map(([yaml]) => yaml).filter((yaml) => !yaml.includes('~')),
      ),
      place: fc.nat(7),
      indent: fc.constantFrom('', '  '),
      lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
      start: fc.constantFrom('', '\ufeff', '\n'),
      text: fc.oneof(fc.string({ unit: 'binary' }), fc.constant('a\n---\n: #\x85\u2028')),
    });
    fc.assert(
      fc.property(forms, ({ before, verified, place, indent, lineEnd, start, text }) => {
        const yaml = ['type: T\n', ...before.toSpliced(place, 0, verified)].join('');
        const file = (start + fileWith(yaml.replace(/^(?=.)/gm, indent))).replaceAll('\n', lineEnd);
        const latest = { method: 'cite', result, claims: [{ ...claim, text }] };
        const stamped = rewrite(read(file), [stamp], latest);

        let kept = 0;
        for (const character of stamped)
          if (file.startsWith(character, kept)) kept += character.length;
        expect(kept).toBe(file.length);
        expect(stamped.replaceAll(lineEnd, '')).not.toMatch(/[\r\n\x85\u2028]/);
        expect(split(stamped).rest).toBe(split(file).rest);
        expect(
          parse(split(stamped).yaml.replaceAll(lineEnd, '\n')).x_citation.claims[0].claim,
        ).toBe(text);
        expect(stampsIn(read(stamped))).toEqual([stamp]);
        expect(rewrite(read(stamped), [stamp], latest)).toBe(stamped);
        expect(stampsIn(read(rewrite(read(stamped), [])))).toEqual([]);
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  it('gives no stamp while the other command contradicts the concept', () => {
    expect(stampsFor({ cite: result, verify: { ...result, verdict: 'not_checked' } })).toEqual([
      stamp,
    ]);
    expect(stampsFor({ cite: result, verify: { ...result, verdict: 'contradicted' } })).toEqual([]);
  });
});

describe('reading a concept', () => {
  it.each([
    ['No frontmatter.\n', /no frontmatter/],
    ['---\ntype: T\n', /no closing/],
    [fileWith('title: T\n'), /type: is required/],
    [fileWith('type: T\ntitle: a: b\n'), /Line 3: .*not YAML/],
    [fileWith('type: T\ntype: U\n'), /Line 3: the key "type" is repeated/],
    [fileWith('type: T\nSources: []\n'), /"Sources" as "sources"/],
    [fileWith('type: T\nverified: yes\n'), /verified: must be a mapping/],
    [fileWith('type: T\na: &a [*a]\n'), /alias/],
    [fileWith('type: T\nstale_after: 01/02/2027\n'), /"01\/02\/2027" is not one clear date/],
    [Buffer.from(fileWith('type: Café\n'), 'latin1'), /not UTF-8/],
  ])('names what is wrong with %j', (file, message) => {
    expect(() => readConcept('a.md', file)).toThrow(message);
  });

  it.each(['type: T\nstatus: Deprecated\n', 'type: attested computation\n'])(
    'exempts %j',
    (yaml) => {
      expect(read(fileWith(yaml)).exemption).toBeDefined();
    },
  );

  it.each([
    ...['2027-03-04', '2027/3/4', '2027-03-04T00:00:00Z', '2027-03-04 0:00', '4 March 2027'],
    ...['2027-03-04T02:00:00+02:00', '2027-03-03 19:00 -05', 'Mar 4th, 2027', '04-MAR-2027'],
  ])('reads the date %s', (text) => {
    expect(parseStaleAfter(text)).toBe(Date.UTC(2027, 2, 4));
  });

  it.each(['2027-02-30', '4 Smarch 2027', 'soon', '2027'])('refuses the date %s', (text) => {
    expect(() => parseStaleAfter(text)).toThrow(/YYYY-MM-DD/);
  });
});

describe('a bundle', () => {
  const paths = ['a/one.md', 'a/two.md', 'two.md', 'b/My File.md', 'Index.md', 'a/log.md'];
  const bundle = bundleOf(
    Object.fromEntries([...paths, 'README.md', '.env'].map((path) => [path, ''])),
  );

  it('has no reserved or hidden file among its concepts', () => {
    expect(bundle.conceptPaths()).toEqual(['a/one.md', 'a/two.md', 'b/My File.md', 'two.md']);
  });

  it.each([
    ['two.md', 'a/two.md'],
    ['/two.md', 'two.md'],
    ['../two', 'two.md'],
    ['b/My%20File.md#part', 'b/My File.md'],
    ['..\\B\\my file.MD', 'b/My File.md'],
  ])('finds %s', (resource, path) => {
    expect(bundle.locate('a/one.md', resource)).toEqual({ path });
  });

  it.each([
    '../../two.md',
    '/../two.md',
    '%2e%2e/%2e%2e/two.md',
    'file:///two.md',
    '/.env',
    'one.md',
    '',
  ])('does not follow %j', (resource) => {
    expect(bundle.locate('a/one.md', resource)).toHaveProperty('nowhere');
  });
});

describe('a result', () => {
  const source = fileWith('type: Policy\n', 'The rule.\n');
  const plain = fileWith('type: T\nstale_after: 2027-02-01\nsources: [{id: p, resource: p.md}]\n');
  const before = bundleOf({ 'a.md': plain, 'p.md': source });
  const sha256 = sealOf(before, read(plain), 'cite', 's');
  const latest = { method: 'cite', result: { ...result, sha256 }, claims: [claim] };
  const stamped = rewrite(read(plain), [stamp], latest);
  const freshness = (text: string, sourceText: string, now = AT) =>
    freshnessOf(
      bundleOf({ 'a.md': text, 'p.md': sourceText }),
      read(text),
      'cite',
      Date.parse(now),
    );

  it('outlives line ends, comments, and stamps on it or on its source', () => {
    const resaved = `\ufeff${stamped.replace('type: T', 'type: T # kind').replaceAll('\n', '\r\n')}\r\n`;
    expect(freshness(resaved, rewrite(read(source), [stamp], latest))).toBe('current');
  });

  it('goes stale with the text, the frontmatter, the source or the date', () => {
    expect(freshness(`${stamped}More.\n`, source)).toBe('changed');
    expect(freshness(stamped.replace('\nA claim.', '\n    A claim.'), source)).toBe('changed');
    expect(freshness(stamped.replace('\nA claim.', '\n \nA claim.'), source)).toBe('current');
    expect(freshness(stamped.replace('type: T', 'type: U'), source)).toBe('changed');
    expect(freshness(stamped, source.replace('rule', 'new rule'))).toBe('changed');
    expect(freshness(stamped, source, '2027-01-31T23:59:59Z')).toBe('current');
    expect(freshness(stamped, source, '2027-02-01T00:00:00Z')).toBe('past_stale_after');
  });

  it.each([
    ['1.10', '1.1'],
    ['007', '7'],
    ['.inf', '.nan'],
    ['12345678901234567890', '12345678901234567891'],
    [`0x${'a'.repeat(39)}1`, `0x${'a'.repeat(39)}2`],
  ])('tells %s from %s, and quotes it as it is written', (one, other) => {
    const bundle = bundleOf({
      'a.md': fileWith(`type: T\nvalue: ${one}\n`),
      'b.md': fileWith(`type: T\nvalue: ${other}\n`),
    });
    expect(bundle.digest('a.md')).not.toBe(bundle.digest('b.md'));
    expect(bundle.text('a.md')).toContain(one);
  });

  it("is not part of its file's evidence", () => {
    const text = bundleOf({ 'p.md': rewrite(read(source), [stamp], latest) }).text('p.md');
    expect(text).toBe('type: Policy\n\nThe rule.\n');
  });
});
