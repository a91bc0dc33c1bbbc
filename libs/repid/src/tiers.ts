import type { Tier } from '#schemas';

export const LOWEST_SCORE = 10;
export const STARTING_SCORE = 200;
export const HIGHEST_SCORE = 10_000;

const FLOORS: [Tier, number][] = [
  ['VETERAN', 8000],
  ['AUTONOMOUS', 5000],
  ['ESTABLISHED', 1000],
  ['EARNING', 500],
];

export const tierOf = (score: number): Tier =>
  FLOORS.find(([, floor]) => score >= floor)?.[0] ?? 'PROBATIONARY';

/** The ends of a tier or, with none, of the whole scale. */
export function scoresOf(tier: Tier | undefined): [lowest: number, highest: number] {
  if (!tier) return [LOWEST_SCORE, HIGHEST_SCORE];
  const lowest = FLOORS.find(([name]) => name === tier)?.[1] ?? LOWEST_SCORE;
  const next = FLOORS.findLast(([, floor]) => floor > lowest)?.[1];
  return [lowest, next ? next - 1 : HIGHEST_SCORE];
}
