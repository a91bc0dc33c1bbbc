import fc from 'fast-check';
import { classificationOf, evaluationOf, modelBoardOf } from './verdicts.js';

const vote = fc.record({
  voter: fc.constantFrom('a', 'b', 'c'),
  family: fc.constantFrom('x', 'y', 'z'),
  vote: fc.constantFrom('TRUE', 'FALSE', 'UNSURE', 'NONE'),
});
const checks = fc.record({
  id: fc.constant('id'),
  verdict: fc.constantFrom('SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED', null),
  quorum: fc.option(
    fc.record({ by: fc.constantFrom('arithmetic', 'votes', 'skipped'), votes: fc.array(vote) }),
    { nil: undefined },
  ),
});

it('gives a client a pass only for SUPPORTED, whatever the votes', () => {
  fc.assert(
    fc.property(checks, (check) => {
      const evaluation = evaluationOf(check, { leafHash: '' });
      const passesIn130 = evaluation !== null && evaluation.decision !== 'vetoed';
      expect(passesIn130).toBe(check.verdict === 'SUPPORTED');
      const { label, by } = classificationOf(check);
      expect(label === 'pass').toBe(check.verdict === 'SUPPORTED');
      expect(label === 'not-checked' ? ['skipped', 'votes'] : ['arithmetic', 'votes']).toContain(
        by,
      );
    }),
    { seed: 9, numRuns: 300 },
  );
});

it('ranks by cost only the families that have a price', () => {
  const card = (family, answered, costMicros) => ({ family, asked: 4, answered, costMicros });
  const { lenses } = modelBoardOf([
    card('dear', 2, 800),
    card('unpriced', 4, 0),
    card('cheap', 3, 300),
  ]);
  expect(lenses.performance.models.map(({ model_id }) => model_id)).toEqual([
    'unpriced',
    'cheap',
    'dear',
  ]);
  expect(lenses.value.models.map(({ model_id }) => model_id)).toEqual(['cheap', 'dear']);
});
