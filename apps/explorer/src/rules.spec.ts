import fc from 'fast-check';
import { formatUnits as stockFormat } from 'viem';
import { cutAtClaims } from './checks/marks.js';
import { formatDuration, formatUsdc, humanize, parseUsdc } from './ui/format.js';

fc.configureGlobal({ seed: 10, numRuns: 300 });

describe('an amount', () => {
  it.each([
    ['0', '0.00 USDC'],
    ['1', '0.000001 USDC'],
    ['10000', '0.01 USDC'],
    ['1250500000', '1,250.50 USDC'],
    ['999999999999999999', '999,999,999,999.999999 USDC'],
  ])('of %s reads as %s', (atomic, shown) => expect(formatUsdc(atomic)).toBe(shown));

  it('is read back exactly, as we write it and as viem does', () =>
    fc.assert(
      fc.property(fc.bigInt(0n, 10n ** 18n), (atomic) => {
        expect(parseUsdc(formatUsdc(atomic).replaceAll(',', ''))).toBe(String(atomic));
        expect(parseUsdc(` ${stockFormat(atomic, 6)} `)).toBe(String(atomic));
      }),
    ));

  it.each(['', '.', '1,250', '0,5', '-1', '1e3', '0.0000001', '$1'])(
    'is never guessed from "%s"',
    (typed) => expect(() => parseUsdc(typed)).toThrow('Write the amount like 1250.50'),
  );
});

it('words codes and durations without loss', () => {
  expect(['NOT_CHECKED', 'deliverBy', 'ci-run', 'constructor'].map(humanize)).toEqual([
    'Not checked',
    'Deliver by',
    'CI run',
    'Constructor',
  ]);
  expect([86_400, 5400, 61].map(formatDuration)).toEqual(['1 day', '90 minutes', '61 seconds']);
});

describe('marking claims in a text', () => {
  it('gives each claim its span', () => {
    const claims = [{ span: { start: 6, end: 9 } }, {}, { span: { start: 0, end: 2 } }];
    expect(cutAtClaims('ab -- cde!', claims)).toEqual([
      { text: 'ab', claim: 2 },
      { text: ' -- ' },
      { text: 'cde', claim: 0 },
      { text: '!' },
    ]);
  });

  it('never drops or repeats a character, whatever the spans', () => {
    const claim = fc.record({ span: fc.record({ start: fc.nat(30), end: fc.nat(30) }) });
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.array(claim), (text, claims) => {
        expect(
          cutAtClaims(text, claims)
            .map((piece) => piece.text)
            .join(''),
        ).toBe(text);
      }),
    );
  });
});
