import fc from 'fast-check';
import { isOfTypes } from '#schemas';
import { decide, evolve, MAX_SECRETS, mayCarryContent } from './endpoint.js';
import { askedPauseMs, isDead, MAX_WINDOW, nextAttemptMs, nextWindow } from './retries.js';

const seeded = { seed: 8 };
const nowMs = Date.parse('2027-01-01T00:00:00Z');

it.each([
  ['https://hooks.example/', false, true],
  ['HTTP://hooks.example:443/', false, false],
  ['http://consumer/', true, true],
])('%s, with private URLs allowed %s, is sent content: %s', (url, allowPrivateUrls, expected) => {
  expect(mayCarryContent(new URL(url), { allowPrivateUrls })).toBe(expected);
});

describe('type filters', () => {
  it.each([
    [null, true],
    [['*'], true],
    [['check.*'], true],
    [['key.issued', 'check.recorded'], true],
    [['check'], false],
    [['chec.*'], false],
    [['check.recorded.*'], false],
  ])('%j takes check.recorded: %s', (patterns, expected) => {
    expect(isOfTypes(patterns, 'check.recorded')).toBe(expected);
  });
});

describe('retries', () => {
  const schedule = [5, 60, 3600];

  it('wait for the pause and at most a fifth more, and end with the schedule', () => {
    const randoms = fc.double({ min: 0, max: 1, noNaN: true });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 5 }), randoms, (attempt, random) => {
        const next = nextAttemptMs(schedule, { attempt, random, nowMs, answer: { status: 500 } });
        if (attempt > schedule.length) return next === null;
        const seconds = (next! - nowMs) / 1000;
        return seconds >= schedule[attempt - 1] && seconds <= 1.2 * schedule[attempt - 1] + 0.001;
      }),
      seeded,
    );
  });

  it.each([
    ['120', 120_000],
    ['Fri, 01 Jan 2027 00:10:00 GMT', 600_000],
    ['Thu, 31 Dec 2026 00:00:00 GMT', 0],
    ['9'.repeat(400), 86_400_000],
    ['soon', 0],
    [undefined, 0],
  ])('read a Retry-After (%#)', (retryAfter, expected) => {
    expect(askedPauseMs({ status: 503, retryAfter }, nowMs)).toBe(expected);
  });

  it('give up on an endpoint only when it has failed both long enough and often enough', () => {
    expect(isDead(schedule, { forMs: 3_665_000, times: 4 })).toBe(true);
    expect(isDead(schedule, { forMs: 3_664_999, times: 1000 })).toBe(false);
    expect(isDead(schedule, { forMs: Infinity, times: 3 })).toBe(false);
  });

  it('keep the window between one request and its limit, whatever the answers', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(200, 204, 429, 500, null), { size: 'large' }), (all) => {
        const window = all.reduce<number>((size, status) => nextWindow(size, { status }), 60);
        return Number.isInteger(window) && window >= 1 && window <= MAX_WINDOW;
      }),
      seeded,
    );
    expect([200, 500, 429, null].map((status) => nextWindow(8, { status }))).toEqual([9, 8, 4, 4]);
  });
});

describe('an endpoint', () => {
  const about = { webhookId: 'hook', agentId: 'acme' };
  const at = new Date(nowMs).toISOString();
  const created = {
    type: 'webhook.created',
    at,
    index: 0,
    facts: { ...about, types: null, keyId: 'first', from: null },
    content: { value: { url: 'https://example.com', description: '' } },
  };
  const given = (...history) => [created, ...history].reduce(evolve, null);

  it('signs with its newest secret, and no rotation lengthens the life of an earlier one', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(1000), { minLength: 1, maxLength: 15 }), (overlaps) => {
        const rotations = overlaps.map((overlapSeconds, i) => ({
          type: 'webhook.rotated',
          id: `secret ${i}`,
          at,
          facts: { ...about, overlapSeconds },
        }));
        const [newest, ...earlier] = given(...rotations).secrets;
        expect(newest).toEqual({ id: rotations.at(-1)!.id, untilMs: Infinity });
        expect(earlier).toHaveLength(Math.min(overlaps.length, MAX_SECRETS - 1));
        for (const [age, { untilMs }] of earlier.entries())
          expect(untilMs).toBe(nowMs + 1000 * Math.min(...overlaps.slice(-age - 1)));
      }),
      seeded,
    );
  });

  it('stays tied to the key that chose its URL until another key chooses one', () => {
    const keyAfter = (change) =>
      decide(given(), { agentId: 'acme', keyId: 'second' }, { to: 'change', ...change }).events[0]
        .facts.keyId;
    expect(keyAfter({ description: 'Billing' })).toBe('first');
    expect(keyAfter({ url: 'https://example.org' })).toBe('second');
  });
});
