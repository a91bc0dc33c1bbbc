import { wholeNumber } from './kinds.js';

const DAY_SECONDS = 24 * 3600;
const EPOCH = 'must be a whole number of seconds, from 1 to 2592000 (30 days)';

export const repidSettings = {
  epochSeconds: wholeNumber(EPOCH, 30 * DAY_SECONDS)
    .refine((seconds) => seconds > 0, EPOCH)
    .default(DAY_SECONDS)
    .describe('The time between RepID epochs.'),
};
