// Apart from its schema, so that the explorer and `verify` can ask without loading zod.
import type { TruthScore } from './model-findings.js';

/** When a provider fails, the score is recorded as 0 and says nothing about the claim. */
export const hasScore = ({ confidence }: Pick<TruthScore, 'confidence'>): boolean => confidence > 0;
