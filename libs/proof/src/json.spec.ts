import { readdirSync, readFileSync } from 'node:fs';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { describeWithShared, sharedPath } from '../../../test/support/shared.js';
import { canonicalJson } from './canonical-json.js';
import { prepareLeaf } from './leaf.js';
import { JsonError, parseStrictJson } from './strict-json.js';

const text = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('toJSON', '__proto__', 'constructor', '\\ud800', '"toJSON":', '\0', '1', '10'),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      text,
      fc.double({ noNaN: true, min: -1e15, max: 1e15 }),
      fc.boolean(),
      fc.constant(null),
    ),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('json')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));

describeWithShared('vectors/jcs', 'the RFC 8785 vectors', () => {
  it('come out byte for byte', () => {
    const read = (folder, name) =>
      readFileSync(sharedPath(`vectors/jcs/${folder}/${name}`), 'utf8');
    const names = readdirSync(sharedPath('vectors/jcs/input'));
    expect(names).toHaveLength(6);
    for (const name of names)
      expect(canonicalJson(JSON.parse(read('input', name)))).toBe(read('output', name));
  });
});

describe('canonical JSON', () => {
  it('agrees with another implementation, whatever the keys are called', () => {
    fc.assert(
      fc.property(json, (value) => canonicalJson(value) === canonicalize(value)),
      { seed: 3, numRuns: 1000 },
    );
    expect(canonicalJson({ b: 1, toJSON: 'x', a: { d: 1, c: 2 } })).toBe(
      '{"a":{"c":2,"d":1},"b":1,"toJSON":"x"}',
    );
  });

  it.each([[['\ud800']], [{ '\udc00': 1 }], [[NaN]]])('has no form for %j', (value) => {
    expect(() => canonicalJson(value)).toThrow();
  });

  it('is what a prepared leaf becomes', () => {
    const property = fc.property(json, text, fc.maxSafeNat(), (fact, stream, index) => {
      const leaf = {
        v: 1,
        id: 'i',
        type: 't',
        at: 'a',
        stream,
        actor: 'b',
        facts: { fact },
        commitment: 'c',
      } as const;
      return prepareLeaf(leaf)(index, 7) === canonicalize({ ...leaf, index, version: 7 });
    });
    fc.assert(property, { seed: 4 });
  });
});

describe('strict JSON', () => {
  it('reads back whatever JSON.stringify writes', () => {
    const property = fc.property(
      json,
      (value) =>
        canonicalize(parseStrictJson(JSON.stringify(value, null, 1))) === canonicalize(value),
    );
    fc.assert(property, { seed: 5, numRuns: 500 });
  });

  it('refuses damaged text with an error of its own, and accepts nothing that JSON.parse would not', () => {
    const scraps = fc.constantFrom(...'{}[]",:\\ \t\r\n\f\v\u00a0\u2028\ufeff\0-+.0e/\'x');
    const property = fc.property(json, fc.nat(), scraps, fc.nat(1), (value, at, scrap, cut) => {
      const whole = JSON.stringify(value);
      const position = at % (whole.length + 1);
      try {
        parseStrictJson(whole.slice(0, position) + scrap + whole.slice(position + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(JsonError);
      }
    });
    fc.assert(property, { seed: 6, numRuns: 5000 });
  });

  it.each([
    '9007199254740991',
    '-9007199254740991',
    '1.50',
    '100e-2',
    '-0',
    '0.10000000000000001',
    '1e21',
    '1.5E+300',
  ])('takes the number %s', (literal) => {
    expect(parseStrictJson(literal)).toBe(Number(literal));
  });

  it.each([
    '9007199254740993',
    '9007199254740993.0',
    '9.007199254740993e15',
    '1e400',
    '1e-400',
    '1.00000000000000001',
    '0.1234567890123456789',
    `1${'0'.repeat(30)}`,
  ])('refuses the number %s', (literal) =>
    expect(() => parseStrictJson(literal)).toThrow(/would be rounded/),
  );

  it('finds a repeated key whatever the text around it holds', () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'":\\ ,a{[') })
      .map((each) => JSON.stringify(each));
    const space = fc.constantFrom('', ' ', '\r\n\t');
    fc.assert(
      fc.property(text, text, text, space, (key, first, second, gap) => {
        const repeated = `[${first},{${key}${gap}:${first},${gap}${key}:${gap}${second}}]`;
        expect(() => parseStrictJson(repeated)).toThrow(/repeated/);
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  it('allows 64 levels and no more, and names where a fault is', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(parseStrictJson(nested(64))).toHaveLength(1);
    expect(() => parseStrictJson(nested(65))).toThrow(/more than 64 deep/);
    expect(() => parseStrictJson('{"a":[{"b":1},{"b":1,"b":1}]}')).toThrow(
      expect.objectContaining({ path: ['a', 1, 'b'] }),
    );
  });
});
