import { WaitTimeoutError } from './errors.js';

const POLL_MS = { first: 50, last: 2000 };

/** A longer delay would overflow the timer, and fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface WaitOptions {
  /** By default, five minutes. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason as Error);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, ms);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** Asks, less and less often, until the answer is neither false, null nor undefined. */
export async function waitUntil<Found>(
  what: string,
  look: (signal: AbortSignal) => Promise<Found | false | null | undefined>,
  { timeoutMs = 300_000, signal }: WaitOptions = {},
): Promise<Found> {
  const deadline = new AbortController();
  const giveUp = () => deadline.abort(new WaitTimeoutError(`waited ${timeoutMs} ms for ${what}`));
  const timer = setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS));
  const stop = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
  try {
    for (let ms = POLL_MS.first; ; ms = Math.min(1.5 * ms, POLL_MS.last)) {
      const found = await look(stop);
      if (found !== false && found !== null && found !== undefined) return found;
      await pause(ms, stop);
    }
  } finally {
    clearTimeout(timer);
  }
}
