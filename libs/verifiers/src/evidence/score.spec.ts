import fc from 'fast-check';
import { laneName, stance, subClaimRating } from '#schemas';
import { piecesOf } from '../text/pieces.js';
import { compareScores } from './compare.js';
import { scoreOf, type Case, type Ruling } from './score.js';

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 2000 });

// Extremes are drawn often, since only they reach a verdict.
const unit = fc.oneof(fc.constantFrom(0, 1, 0.9), fc.double({ min: 0, max: 1, noNaN: true }));
const rulingIn = (lane: fc.Arbitrary<Ruling['lane']>) =>
  fc.record({
    lane,
    stance: fc.constantFrom('support', 'support', 'refute', ...stance.options),
    p: unit,
    strength: unit,
    broken: fc.constantFrom(false, false, true),
    sources: fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 4 }),
  });
const cases: fc.Arbitrary<Case> = fc
  .record({
    rulings: fc.uniqueArray(rulingIn(fc.constantFrom(...laneName.options)), {
      selector: ({ lane }) => lane,
      maxLength: 4,
    }),
    silent: fc.constantFrom(0, 0, 1, 3),
    subClaims: fc.array(fc.constantFrom('supported', ...subClaimRating.options), { maxLength: 1 }),
    settleable: fc.constantFrom(true, true, false),
    ceiling: unit,
    incomplete: fc.constantFrom(false, false, false, true),
  })
  .map(({ silent, ...rest }) => ({ ...rest, lanesStarted: rest.rulings.length + silent }));

const firm = (lane: Ruling['lane'], p: number, strength = 1, sources = [1, 2]): Ruling => ({
  lane,
  stance: p > 0.5 ? 'support' : 'refute',
  p,
  strength,
  broken: false,
  sources,
});
const given = (rulings: Ruling[], changes: Partial<Case> = {}) =>
  scoreOf({
    rulings,
    lanesStarted: rulings.length,
    subClaims: [],
    settleable: true,
    ceiling: 1,
    incomplete: false,
    ...changes,
  });

describe('the truth score', () => {
  it('weighs each lane, and pays for a silent one', () => {
    const rulings = [firm('grounded', 0.9, 0.8), firm('semantic', 0.7, 0.5, [3])];
    expect(given(rulings, { lanesStarted: 3 })).toMatchObject({
      score: 83,
      confidence: 33,
      verdict: 'NOT_CHECKED',
    });
    expect(given(rulings)).toMatchObject({ score: 83, confidence: 50, verdict: 'SUPPORTED' });
  });

  it.each([
    [0, 'REFUTED'],
    [0.2, 'REFUTED'],
    [0.21, 'LIKELY_FALSE'],
    [0.4, 'LIKELY_FALSE'],
    [0.41, 'DISPUTED'],
    [0.6, 'LIKELY_TRUE'],
    [0.79, 'LIKELY_TRUE'],
    [0.8, 'SUPPORTED'],
  ])('of lanes that all say %d is %s', (p, label) => {
    const rulings = [firm('grounded', p, 0.7), firm('semantic', p, 0.3), firm('live', p, 0.9)];
    expect(given(rulings)).toMatchObject({ label, score: Math.round(100 * p) });
  });

  it('is no pass with an unsupported part, even at exactly 80', () => {
    expect(given([firm('deep', 0.8)], { subClaims: ['unsupported'] })).toMatchObject({
      score: 75,
      verdict: 'NOT_CHECKED',
    });
  });

  it('is tested on cases that reach each verdict', () => {
    const verdicts = fc
      .sample(cases, { seed: 7, numRuns: 2000 })
      .map((one) => scoreOf(one).verdict);
    expect(new Set(verdicts).size).toBe(3);
  });

  it('never gains confidence or a verdict from calibration, which leaves the score alone', () => {
    holds(
      fc.property(cases, fc.double({ min: -5, max: 5, noNaN: true }), (one, ceiling) => {
        const [free, calibrated] = [
          scoreOf({ ...one, ceiling: Infinity }),
          scoreOf({ ...one, ceiling }),
        ];
        expect(calibrated.confidence).toBeLessThanOrEqual(free.confidence);
        expect(calibrated.score).toBe(free.score);
        expect([free.verdict, 'NOT_CHECKED']).toContain(calibrated.verdict);
      }),
    );
  });

  it('is never a verdict on a market alone, whatever the kind of claim', () => {
    holds(
      fc.property(cases, rulingIn(fc.constant('market')), (one, market) => {
        const silent = one.rulings
          .filter(({ lane }) => lane !== 'market')
          .map((ruling) => ({ ...ruling, sources: [] }));
        const { verdict, confidence, score } = scoreOf({
          ...one,
          lanesStarted: 1,
          incomplete: false,
          rulings: [market, ...silent],
        });
        expect(verdict).toBe('NOT_CHECKED');
        expect(confidence).toBeLessThanOrEqual(30);
        expect(Math.abs(score - 50)).toBeLessThanOrEqual(30);
      }),
    );
  });

  it('is a verdict only if it is complete, settleable and quotes two sources that are no market', () => {
    holds(
      fc.property(cases, (one) => {
        const { verdict } = scoreOf(one);
        if (verdict === 'NOT_CHECKED') return;
        const side = verdict === 'SUPPORTED' ? 'support' : 'refute';
        const witnesses = one.rulings.filter(
          ({ lane, stance }) => lane !== 'market' && stance === side,
        );
        expect(new Set(witnesses.flatMap(({ sources }) => sources)).size).toBeGreaterThan(1);
        expect([one.incomplete, one.settleable]).toEqual([false, true]);
      }),
    );
  });

  it('is never raised by a failure, whatever the lane that failed would have said', () => {
    holds(
      fc.property(cases, fc.nat(4), (one, lost) => {
        const whole = scoreOf({ ...one, incomplete: false });
        const cut = scoreOf({ ...one, rulings: one.rulings.slice(lost), incomplete: true });
        expect(cut.score).toBeLessThanOrEqual(whole.score);
        expect(cut.confidence).toBeLessThan(whole.confidence);
      }),
    );
  });

  it('never gains confidence when one of the lanes that agree falls silent', () => {
    holds(
      fc.property(cases, unit, (one, p) => {
        const rulings = one.rulings.map((ruling) => ({ ...ruling, stance: 'support' as const, p }));
        const [all, fewer] = [rulings, rulings.slice(1)].map((some) =>
          scoreOf({ ...one, rulings: some }),
        );
        // With no lane left the confidence is a fixed 10, and the score says nothing.
        if (fewer.strengths.size > 0) expect(fewer.confidence).toBeLessThanOrEqual(all.confidence);
      }),
    );
  });

  it('is unmoved by one more silent lane, and no more confident', () => {
    holds(
      fc.property(cases, (one) => {
        const [before, after] = [
          scoreOf(one),
          scoreOf({ ...one, lanesStarted: one.lanesStarted + 1 }),
        ];
        expect(after.score).toBe(before.score);
        expect(after.confidence).toBeLessThanOrEqual(before.confidence);
      }),
    );
  });
});

it.each([
  [60, 25, 'first'],
  [59, 90, 'too_close'],
  [40, 90, 'second'],
  [100, 24, 'undecided'],
])('a score of %d at confidence %d against 50 is %s', (score, confidence, better) => {
  const even = { label: 'DISPUTED' as const, score: 50, confidence: 50 };
  expect(compareScores({ ...even, score, confidence }, even).better).toBe(better);
});

it('cuts a text into whole characters that join up again', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '. ', '\n\n', ' ', '😀'), maxLength: 200 });
  holds(
    fc.property(texts, fc.integer({ min: 2, max: 40 }), (text, length) => {
      const pieces = piecesOf(text, length);
      expect(pieces.join('')).toBe(text);
      expect(pieces.every((piece) => piece.length <= length && piece.isWellFormed())).toBe(true);
    }),
  );
});
