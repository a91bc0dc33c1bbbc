import fc from 'fast-check';
import { canonicalJson } from '#proof';
import { isSame } from './verifier.js';

// So few keys and values that two of them are often the same.
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, 0, '', 'a', 'A', false),
    fc.array(tie('json'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('0', 'length', 'constructor', '__proto__'), tie('json'), {
      maxKeys: 2,
    }),
  ),
}));

it('two values are the same exactly when their canonical JSON is', () => {
  fc.assert(
    fc.property(json, json, (a, b) => {
      expect(isSame(a, b)).toBe(canonicalJson(a) === canonicalJson(b));
      expect(isSame(a, JSON.parse(canonicalJson(a)))).toBe(true);
    }),
    { seed: 8, numRuns: 3000 },
  );
});

it('a member that is undefined is absent, and one that is null is not', () => {
  const pairs = [
    [{ a: undefined }, {}],
    [{}, { a: undefined }],
    [{ a: null }, {}],
    [{ a: undefined }, { a: null }],
  ];
  expect(pairs.map(([a, b]) => isSame(a, b))).toEqual([true, true, false, false]);
});
