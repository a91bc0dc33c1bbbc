import fc from 'fast-check';
import { chooseLessons, DAY_MS, decideMove, isLive, promptOf, tokensIn } from './lesson.js';

const start = new Date('2027-01-01T00:00:00.000Z');
const after = (ms) => new Date(start.getTime() + ms);

it('lets a lesson live for 30 days from its acceptance', () => {
  const lesson = { state: 'accepted', acceptedAt: start.toISOString() };
  expect([isLive(lesson, after(30 * DAY_MS - 1)), isLive(lesson, after(30 * DAY_MS))]).toEqual([
    true,
    false,
  ]);
});

it('has no way back for a retired, expired, declined or derived lesson, short of reaccept', () => {
  const lapsed = fc.constantFrom(
    { state: 'retired' },
    { state: 'declined' },
    { state: 'accepted', acceptedAt: after(-31 * DAY_MS).toISOString() },
    { state: 'candidate', derivedFrom: '' },
  );
  fc.assert(
    fc.property(lapsed, fc.array(fc.constantFrom('accept', 'hold', 'decline')), (lesson, moves) => {
      for (const move of moves) {
        lesson = { ...lesson, ...decideMove(lesson, move, start).change };
        expect(isLive(lesson, start)).toBe(false);
      }
    }),
    { seed: 11 },
  );
});

it("fills the budget, never passes it, and keeps to the turn's check", () => {
  const scope = fc.constantFrom(undefined, 'a', 'b');
  const lesson = fc.record({
    check: scope,
    text: fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }),
  });
  fc.assert(
    fc.property(fc.array(lesson, { maxLength: 12 }), scope, (lessons, check) => {
      const chosen = chooseLessons(lessons, check);
      const fits = (some) => some.length <= 5 && tokensIn(promptOf(some)) <= 400;
      expect(fits(chosen)).toBe(true);
      for (const each of lessons) {
        const isInScope = each.check === undefined || each.check === check;
        if (chosen.includes(each)) expect(isInScope).toBe(true);
        else expect(isInScope && fits([...chosen, each])).toBe(false);
      }
    }),
    { seed: 11, numRuns: 50 },
  );
});
