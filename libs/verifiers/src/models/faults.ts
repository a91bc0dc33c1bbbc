import { OutboundError, OutboundTimeoutError, ResponseTooLargeError } from '#outbound';
import type { ProviderFault } from '#schemas';

export function faultOfStatus(status: number): ProviderFault {
  if (status === 401 || status === 403) return 'unauthorized';
  if (status === 402) return 'no_credit';
  if (status === 429) return 'rate_limited';
  if (status === 408) return 'timeout';
  return status >= 500 ? 'server_error' : 'refused';
}

type Caused = { cause?: unknown; code?: unknown } | null | undefined;

export function* causesOf(error: unknown): Generator<NonNullable<Caused>> {
  for (let cause = error as Caused; cause; cause = cause.cause as Caused) yield cause;
}

/** For an exchange that did not end. Nothing of the error is kept, since it may quote a key. */
export function faultOfError(error: unknown): ProviderFault {
  for (const cause of causesOf(error)) {
    if (cause instanceof OutboundTimeoutError) return 'timeout';
    if (cause instanceof ResponseTooLargeError) return 'malformed';
    if (cause instanceof OutboundError) return 'unreachable';
  }
  return 'malformed';
}

/** `Retry-After` is a number of seconds or a date. */
export function pauseAskedMs(retryAfter: string | null | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const ms = /^[\d.]+$/.test(retryAfter) ? +retryAfter * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** A count from a provider, as an integer that a leaf can hold. */
export const countOf = (value: number | null | undefined): number =>
  value && value > 0 ? Math.round(Math.min(value, 1e12)) : 0;
