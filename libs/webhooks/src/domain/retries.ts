/** Pauses are stretched by up to this much, so that what failed together is not retried together. */
const JITTER = 0.2;
const MAX_RETRY_AFTER_MS = 24 * 3600 * 1000;

export const FIRST_WINDOW = 8;
export const MAX_WINDOW = 64;
/** The statuses by which a server says that it has too much to do. */
const OVERLOADED = new Set([429, 502, 504]);

export interface Answer {
  /** Null if none came. */
  status: number | null;
  retryAfter?: string;
}

export const isSuccess = ({ status }: Answer) => status !== null && status >= 200 && status < 300;

/** How long a failure's `Retry-After` asks for, as seconds or as a date. Zero if it does not. */
export function askedPauseMs({ retryAfter = '' }: Answer, nowMs: number): number {
  const ms = /^\d+$/.test(retryAfter) ? 1000 * Number(retryAfter) : Date.parse(retryAfter) - nowMs;
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : 0;
}

/** When to try again after this failed attempt, counted from 1, or null if it was the last. */
export function nextAttemptMs(
  schedule: readonly number[],
  failure: { attempt: number; answer: Answer; nowMs: number; random: number },
): number | null {
  const { attempt, answer, nowMs, random } = failure;
  const seconds = schedule[attempt - 1];
  if (seconds === undefined) return null;
  return Math.ceil(
    nowMs + Math.max(1000 * seconds * (1 + JITTER * random), askedPauseMs(answer, nowMs)),
  );
}

/** An endpoint is dead once it has only failed, for as long and as often as one delivery may. */
export const isDead = (schedule: readonly number[], failing: { forMs: number; times: number }) =>
  failing.times > schedule.length &&
  failing.forMs >= 1000 * schedule.reduce((sum, seconds) => sum + seconds, 0);

/** How many requests an endpoint may have open, which grows while it copes and halves when it does not. */
export function nextWindow(window: number, answer: Answer): number {
  if (isSuccess(answer)) return Math.min(MAX_WINDOW, window + 1);
  return answer.status === null || OVERLOADED.has(answer.status) ? Math.ceil(window / 2) : window;
}
