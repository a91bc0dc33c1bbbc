import { quantile } from '../load.js';
import type { Case } from './cases.js';

const MIN_SAMPLES = 3;
const MS_PER_CASE = 200;
/** A ratio in this range, either way from 1, may be noise, so its case is sampled for longer. */
const DOUBTFUL = { from: 1.3, to: 4 };
const MS_IF_DOUBTFUL = 1000;
/** A lookup has a goal for its p99, which takes many samples to tell. */
const LOOKUP_SAMPLES = 500;

async function sample(each: Case) {
  const run = await each.prepare();
  const startedAt = performance.now();
  const answer = await run();
  const ms = performance.now() - startedAt;
  const text = () => (typeof answer === 'string' ? answer : JSON.stringify(answer));
  if (each.shows && !each.shows.test(text()))
    throw new Error(`The answer lacks ${each.shows.source}: ${text().slice(0, 300)}`);
  return { ms, rows: Array.isArray(answer) ? answer.length : undefined };
}

/** The two take turns, so that their ratio holds even when the machine's pace drifts. */
export async function compare(onSmall: Case, onLarge: Case) {
  const turns: Record<'small' | 'large', Awaited<ReturnType<typeof sample>>>[] = [];
  // The first turn is cold. It is kept only where there are so few that a median sets it aside.
  const warm = () => turns.slice(turns.length > MIN_SAMPLES ? 1 : 0);
  const msAt = (side: 'small' | 'large', share = 0.5) =>
    quantile(
      warm().map((turn) => turn[side].ms),
      share,
    );
  const startedAt = performance.now();
  async function sampleUntil(ms: number, count: number) {
    while (turns.length < count || performance.now() < startedAt + ms)
      turns.push({ small: await sample(onSmall), large: await sample(onLarge) });
  }

  const isLookup = onLarge.name === 'receipt' && onLarge.through !== 'CLI';
  await sampleUntil(MS_PER_CASE, isLookup ? LOOKUP_SAMPLES : MIN_SAMPLES);
  const ratio = msAt('large') / msAt('small');
  const gap = Math.max(ratio, 1 / ratio);
  if (gap > DOUBTFUL.from && gap < DOUBTFUL.to) await sampleUntil(MS_IF_DOUBTFUL, 2 * MIN_SAMPLES);
  return {
    small: msAt('small'),
    large: msAt('large'),
    p99: isLookup ? msAt('large', 0.99) : undefined,
    samples: warm().length,
    rows: [turns[0]?.small.rows, turns[0]?.large.rows].filter((rows) => rows !== undefined),
  };
}
