import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { outboundFetch } from '#outbound';
import type { ProviderFault } from '#schemas';
import type { ModelAccess } from '../../models/access.js';
import { faultOfError, faultOfStatus, pauseAskedMs } from '../../models/faults.js';
import { ProviderError } from './lane.js';

const DEFAULT_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 5000;

export interface ProviderRequest<Reply> {
  provider: string;
  url: string;
  query?: Record<string, string>;
  apiKey?: string;
  /** With a body it is a POST. */
  body?: object;
  reply: z.ZodType<Reply>;
  /** What a status means here, where it is not the usual. */
  faults?: Record<number, ProviderFault>;
}

/** One JSON exchange with a search provider. Most limits are per second, so a 429 is tried once more. */
export async function request<Reply>(
  { provider, url, query, apiKey, body, reply, faults }: ProviderRequest<Reply>,
  { settings, signal }: ModelAccess,
): Promise<Reply> {
  const timeoutMs = settings.providerTimeoutMs;
  async function send() {
    const fetch = outboundFetch({ allowPrivate: true, timeoutMs, redirects: 'refuse' });
    const response = await fetch(query ? `${url}?${String(new URLSearchParams(query))}` : url, {
      method: body ? 'POST' : 'GET',
      headers: {
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(apiKey && { 'x-api-key': apiKey }),
      },
      body: JSON.stringify(body),
      signal,
    });
    const pauseMs = pauseAskedMs(response.headers.get('retry-after')) ?? DEFAULT_PAUSE_MS;
    return { status: response.status, text: await response.text(), pauseMs };
  }

  let fault: ProviderFault;
  try {
    let answer = await send();
    if (answer.status === 429 && answer.pauseMs <= MAX_PAUSE_MS) {
      await sleep(answer.pauseMs, undefined, { signal });
      answer = await send();
    }
    const { status, text } = answer;
    if (status < 300 && text.trim()) return reply.parse(JSON.parse(text));
    fault = status < 300 ? 'empty' : (faults?.[status] ?? faultOfStatus(status));
  } catch (error) {
    signal?.throwIfAborted();
    fault = faultOfError(error);
  }
  throw new ProviderError({ provider, fault });
}
