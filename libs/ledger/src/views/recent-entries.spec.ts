import fc from 'fast-check';
import { prepareRecord } from '../append/prepare.js';
import { RecentEntries } from './recent-entries.js';

const recordAt = (index) => ({ index, type: `type ${index % 3}`, leaf: `${index}` });
const range = (start, end) => Array.from({ length: end - start }, (_, i) => recordAt(start + i));

describe('recent entries', () => {
  it('answer for exactly the stretches since the last gap or drop', () => {
    const step = fc.record({
      gap: fc.nat(1),
      count: fc.integer({ min: 1, max: 6 }),
      drop: fc.nat(30),
    });
    const property = fc.property(
      fc.array(step, { maxLength: 6 }),
      fc.nat(30),
      fc.nat(8),
      (steps, start, length) => {
        const recent = new RecentEntries();
        let [first, size] = [0, 0];
        for (const { gap, count, drop } of steps) {
          recent.dropBefore(drop);
          first = gap ? size + gap : Math.max(first, Math.min(drop, size));
          recent.add(range(size + gap, (size += gap + count)));
        }
        const end = start + length;
        const held = first <= start && end <= size ? range(start, end) : undefined;
        expect(recent.typesIn(start, end)).toEqual(
          held && [...new Set(held.map(({ type }) => type))],
        );
        expect(recent.entriesIn(start, end, ['type 1'])).toEqual(
          held?.filter(({ type }) => type === 'type 1').map(({ index }) => index),
        );
      },
    );
    fc.assert(property, { seed: 12, numRuns: 1000 });
  });

  it('are what their leaves parse to, and cannot be changed by a writer or a view', () => {
    const fact = fc.oneof(
      fc.constantFrom(undefined, -0, 1e21, 'é"'),
      fc.jsonValue({ maxDepth: 1 }),
    );
    const property = fc.property(
      fc.dictionary(fc.constantFrom(...'abc12'), fact, { noNullPrototype: true }),
      (facts) => {
        const draft = { type: 'note.taken', stream: 'notes', facts: { ...facts }, content: {} };
        const { fields, leafAt } = prepareRecord(draft, 'system', '2027-01-01T00:00:00.000Z');
        const leaf = leafAt(0, 1);
        const recent = new RecentEntries();
        recent.add([{ ...fields, index: 0, version: 1, leaf }]);
        const read = () => recent.entriesIn(0, 1, ['note.taken'])[0];
        for (const changed of [draft.facts, read().facts]) Reflect.set(changed, 'a', 'changed');
        expect(read()).toStrictEqual(JSON.parse(leaf));
        expect(Object.keys(read().facts)).toEqual(Object.keys(JSON.parse(leaf).facts));
      },
    );
    fc.assert(property, { seed: 12, numRuns: 1000 });
  });

  it('let go of the oldest when nobody drops them', () => {
    const recent = new RecentEntries();
    recent.add(range(0, 50_001));
    expect(recent.typesIn(25_000, 50_001)).toBeUndefined();
    expect(recent.entriesIn(25_001, 50_001, ['type 0', 'type 1', 'type 2'])).toHaveLength(25_000);
  });
});
