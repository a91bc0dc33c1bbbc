import { z } from 'zod';

const MINUTE = 60;
const HOUR = 3600;
const RETRY_SECONDS = [
  ...[5, 10, 30],
  ...[1, 2, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR),
];

const seconds = (message: string, max: number) =>
  z
    .string()
    .trim()
    .regex(/^\d+(\.\d+)?$/, message)
    .transform(Number)
    .pipe(z.number().positive(message).max(max, message));

export const webhookSettings = {
  webhookRetrySeconds: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(seconds('must list pauses of up to a week in seconds, as 5,60,600', 168 * HOUR)))
    .default(RETRY_SECONDS)
    .describe(
      'The pauses before each retry of a webhook delivery, in seconds, with commas between.',
    ),
  webhookTimeoutSeconds: seconds('must be a number of seconds, up to 120', 120)
    .default(15)
    .describe('How long a webhook endpoint has to answer.'),
};
