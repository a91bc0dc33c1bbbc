import type { Dispatcher } from 'undici';
import { OutboundError, OutboundTimeoutError, ResponseTooLargeError } from './errors.js';
import { guardedPool, reachOf, webUrl, type Reach } from './guard.js';

export interface OutboundOptions {
  allowPrivate: boolean;
  /** For the whole exchange, from the lookup to the body's last byte. */
  timeoutMs: number;
  /** Of the body, after decompression. */
  maxBytes?: number;
  /** `refuse` hands back the 3xx answer itself. */
  redirects: 'follow' | 'refuse';
}

const DEFAULT_MAX_BYTES = 8 * 1024 * 1024;
const pools = new Map<Reach, Promise<Dispatcher>>();

/**
 * A `fetch` for URLs that someone else chose. It fails with an `OutboundError`, also while the body
 * is read, or with the reason of the caller's own signal.
 *
 * @example
 * const get = outboundFetch({ allowPrivate: false, timeoutMs: 10_000, redirects: 'follow' });
 * const page = await (await get(url)).text();
 */
export function outboundFetch({ allowPrivate, ...limits }: OutboundOptions): typeof fetch {
  return guardedFetch(reachOf(allowPrivate), limits);
}

/**
 * The guarded connections themselves, for a sender that cannot afford `fetch`. The deadline and the
 * cap on a body are then the caller's to set.
 */
export function outboundPool({ allowPrivate }: { allowPrivate: boolean }): Promise<Dispatcher> {
  return poolFor(reachOf(allowPrivate));
}

function poolFor(reach: Reach): Promise<Dispatcher> {
  const pool = pools.get(reach) ?? guardedPool(reach);
  pools.set(reach, pool);
  return pool;
}

export function guardedFetch(
  reach: Reach,
  { timeoutMs, maxBytes = DEFAULT_MAX_BYTES, redirects }: Omit<OutboundOptions, 'allowPrivate'>,
): typeof fetch {
  return async (input, init) => {
    const url = webUrl(input instanceof Request ? input.url : input);
    const request = new Request(input, init);
    const [undici, dispatcher] = await Promise.all([import('undici'), poolFor(reach)]);

    const { signal, settle } = deadline(url.host, timeoutMs, request);
    try {
      const answer = await undici.fetch(url, {
        method: request.method,
        headers: [...request.headers],
        body: request.body && (await request.arrayBuffer()),
        redirect: redirects === 'follow' ? 'follow' : 'manual',
        signal,
        dispatcher,
      });
      const explain = (error: unknown) => explainFailure(error, url.host, signal);
      if (!answer.body) settle();
      const body =
        answer.body && capped(answer.body, { host: url.host, maxBytes, settle, explain });
      // Set as properties because the constructor takes no URL, and no status above 599.
      return Object.defineProperties(new Response(body, { headers: [...answer.headers] }), {
        url: { value: answer.url },
        redirected: { value: answer.redirected },
        ok: { value: answer.ok },
        status: { value: answer.status },
        statusText: { value: answer.statusText },
      });
    } catch (error) {
      settle();
      throw explainFailure(error, url.host, signal);
    }
  };
}

/** Not `AbortSignal.any`: on Node 20 a timeout given to it can be collected before it fires. */
function deadline(host: string, timeoutMs: number, request: Request) {
  const controller = new AbortController();
  const follow = () => {
    controller.abort(request.signal.reason);
  };
  const timer = setTimeout(() => {
    controller.abort(new OutboundTimeoutError(host, timeoutMs));
  }, timeoutMs).unref();
  if (request.signal.aborted) follow();
  request.signal.addEventListener('abort', follow);
  const settle = () => {
    clearTimeout(timer);
    request.signal.removeEventListener('abort', follow);
  };
  return { signal: controller.signal, settle };
}

interface Cap {
  host: string;
  maxBytes: number;
  settle: () => void;
  explain: (error: unknown) => unknown;
}

function capped(source: ReadableStream<Uint8Array>, { host, maxBytes, settle, explain }: Cap) {
  const reader = source.getReader();
  reader.closed.then(settle, settle);
  let size = 0;
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      try {
        const { done, value } = await reader.read();
        if (done) {
          controller.close();
        } else if ((size += value.length) > maxBytes) {
          await reader.cancel();
          controller.error(new ResponseTooLargeError(host, maxBytes));
        } else controller.enqueue(value);
      } catch (error) {
        controller.error(explain(error));
      }
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
export function explainFailure(error: unknown, host: string, signal: AbortSignal): unknown {
  if (signal.aborted) return signal.reason;
  const { cause = error } = error as { cause?: unknown };
  if (cause instanceof OutboundError) return cause;
  const { code, message } = cause as { code?: string; message?: string };
  const reason = code && !code.startsWith('UND_') ? code : message;
  return new OutboundError(`${host} could not be reached: ${reason ?? 'no reason given'}`, {
    cause,
  });
}
