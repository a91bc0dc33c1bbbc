import { createHmac } from 'node:crypto';
import type { Dispatcher } from 'undici';
import { explainFailure, OutboundTimeoutError, PrivateAddressError } from '#outbound';
import { VERSION } from '#platform';
import type { Answer } from '../domain/retries.js';

const KEPT_CHARACTERS = 1000;
/** An answer that is longer than this costs its connection, instead of being read. */
const READ_BYTES = 64 * 1024;
/** Errors are stored, and the host is part of a URL that can be erased. */
const HOST = 'the endpoint';

export interface Message {
  url: URL;
  id: string;
  body: string;
  /** The bytes of each secret that is in force. */
  keys: Buffer[];
  keepsResponse: boolean;
}

export type Result = Answer & { error: string | null; response: string | null };

/** The library's own signer hashes in JavaScript, at several times the cost. */
function signedHeaders({ id, body, keys }: Message): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = keys.map((key) =>
    createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64'),
  );
  return {
    'content-type': 'application/json',
    'user-agent': `Counterfoil/${VERSION}`,
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.map((signature) => `v1,${signature}`).join(' '),
  };
}

async function startOf(body: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= KEPT_CHARACTERS) break;
  }
  return bytes.toString('utf8', 0, KEPT_CHARACTERS).replaceAll('\0', '\uFFFD');
}

function causeOf(error: unknown, { hostname }: URL, signal: AbortSignal): string {
  const failure = explainFailure(error, HOST, signal) as Error;
  return failure instanceof PrivateAddressError
    ? `${HOST} is at a private address`
    : failure.message.replaceAll(hostname, HOST);
}

/** One attempt, signed by the Standard Webhooks scheme. It follows no redirect, and never rejects. */
export async function post(
  pool: Dispatcher,
  message: Message,
  { timeoutMs, controller }: { timeoutMs: number; controller: AbortController },
): Promise<Result> {
  const { url, body, keepsResponse } = message;
  const { signal } = controller;
  const timer = setTimeout(
    () => controller.abort(new OutboundTimeoutError(HOST, timeoutMs)),
    timeoutMs,
  );
  try {
    const answer = await pool.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'POST',
      headers: signedHeaders(message),
      body,
      signal,
    });
    const retryAfter = answer.headers['retry-after']?.toString();
    // The status has settled the outcome, whatever becomes of the body.
    const reading = keepsResponse ? startOf(answer.body) : answer.body.dump({ limit: READ_BYTES });
    const response = (await reading.catch(() => null)) ?? null;
    return { status: answer.statusCode, retryAfter, error: null, response };
  } catch (error) {
    return { status: null, error: causeOf(error, url, signal), response: null };
  } finally {
    clearTimeout(timer);
  }
}
