import type { ComparisonOutcome, TruthScore } from '#schemas';

const MIN_GAP = 10;
const MIN_CONFIDENCE = 25;

/** Which of two claims has the better evidence. Pass nothing for a check that gave no usable score. */
export function compareScores(first?: TruthScore, second?: TruthScore): ComparisonOutcome {
  if (!first || !second) return { better: 'undecided', gap: null };
  const gap = first.score - second.score;
  if (Math.min(first.confidence, second.confidence) < MIN_CONFIDENCE)
    return { better: 'undecided', gap };
  if (Math.abs(gap) < MIN_GAP) return { better: 'too_close', gap };
  return { better: gap > 0 ? 'first' : 'second', gap };
}
