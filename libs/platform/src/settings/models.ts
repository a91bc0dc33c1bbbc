import { providerSettings } from '#verifiers';
import { wholeNumber } from './kinds.js';

const CAP = 'must be a whole number of checks a day';

export const modelSettings = {
  ...providerSettings,
  dailyCapPerCaller: wholeNumber(CAP, 1e9)
    .default(25)
    .describe(
      'How many checks by models one agent, or one address with no key, may have in a UTC day.',
    ),
  dailyCap: wholeNumber(CAP, 1e9)
    .default(400)
    .describe(
      "How many checks by models all callers together may have in a UTC day. The operator's own are not counted.",
    ),
};
