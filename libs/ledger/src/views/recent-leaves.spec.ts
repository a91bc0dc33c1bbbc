import fc from 'fast-check';
import { RecentLeaves } from './recent-leaves.js';

const recordAt = (index) => ({ index, type: `type ${index % 3}`, leaf: `leaf ${index}` });
const range = (start, end) => Array.from({ length: end - start }, (_, i) => recordAt(start + i));

describe('recent leaves', () => {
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
        const recent = new RecentLeaves();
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
        expect(recent.leavesIn(start, end, ['type 1'])).toEqual(
          held?.filter(({ type }) => type === 'type 1').map(({ leaf }) => leaf),
        );
      },
    );
    fc.assert(property, { seed: 12, numRuns: 1000 });
  });

  it('let go of the oldest when nobody drops them', () => {
    const recent = new RecentLeaves();
    recent.add(range(0, 20_001));
    expect([recent.typesIn(0, 1), recent.typesIn(20_000, 20_001)]).toEqual([undefined, ['type 2']]);
  });
});
