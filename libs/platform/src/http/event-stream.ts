import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';
import { Problem } from '../problem.js';

export const EVENT_STREAM = 'text/event-stream';

/** Proxies close a connection that stays silent for a minute or so. */
const HEARTBEAT_MS = 15_000;
/** A reader that has not made room for one write in this long is cut off. It can resume. */
const STALL_MS = 60_000;
const RECONNECT_MS = 1000;

export interface ServerEvent {
  id?: string | number;
  /** A name of our own choosing, never a caller's text. */
  event?: string;
  /** Sent as JSON, which holds no line break. */
  data: unknown;
}

export interface EventStreamOptions {
  /** The `STOPPING` signal: an open stream must not hold up a shutdown. */
  stopping: AbortSignal;
  /** The id to resume after, where that is past the last event sent. It goes with each heartbeat. */
  passed?: () => number | undefined;
}

export function encodeEvent({ id, event, data }: ServerEvent): Buffer {
  const idLine = id === undefined ? '' : `id: ${id}\n`;
  const nameLine = event === undefined ? '' : `event: ${event}\n`;
  return Buffer.from(`${idLine}${nameLine}data: ${JSON.stringify(data)}\n\n`);
}

const openStreams = new WeakMap<AbortSignal, Set<AbortController>>();

/** One listener serves every stream: a signal searches its whole list to add or drop one. */
function streamsEndedBy(stopping: AbortSignal): Set<AbortController> {
  const known = openStreams.get(stopping);
  if (known) return known;
  const streams = new Set<AbortController>();
  openStreams.set(stopping, streams);
  stopping.addEventListener('abort', () => streams.forEach((stream) => stream.abort()));
  return streams;
}

/**
 * Answers with server-sent events until the source ends, the reader leaves or the server stops; the
 * source's signal fires in the last two cases. The next item is asked for only when the reader has
 * room for it. A `Problem` that the source throws becomes a last event, named `problem`.
 *
 * @param source Yields events, or bytes from `encodeEvent`.
 */
export async function sendEventStream(
  reply: FastifyReply,
  { stopping, passed }: EventStreamOptions,
  source: (ended: AbortSignal) => AsyncIterable<ServerEvent | Uint8Array>,
): Promise<void> {
  const { raw } = reply.hijack();
  const controller = new AbortController();
  const { signal } = controller;
  const streams = streamsEndedBy(stopping).add(controller);
  raw.on('close', () => controller.abort());
  if (stopping.aborted || raw.destroyed || reply.request.method === 'HEAD') controller.abort();

  raw.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': `${EVENT_STREAM}; charset=utf-8`,
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  });
  raw.write(`retry: ${RECONNECT_MS}\n\n`);
  const heartbeat = setInterval(() => {
    const id = passed?.();
    if (!raw.writableNeedDrain) raw.write(id === undefined ? ':\n\n' : `id: ${id}\n\n`);
  }, HEARTBEAT_MS);

  try {
    for await (const item of source(signal)) {
      if (signal.aborted) break;
      if (raw.write(item instanceof Uint8Array ? item : encodeEvent(item))) continue;
      const cutOff = setTimeout(() => raw.destroy(), STALL_MS);
      await once(raw, 'drain', { signal }).finally(() => clearTimeout(cutOff));
    }
  } catch (error) {
    if (error instanceof Problem)
      raw.write(encodeEvent({ event: 'problem', data: error.toDocument() }));
    else if (!signal.aborted) throw error;
  } finally {
    clearInterval(heartbeat);
    streams.delete(controller);
    // A polite end would wait behind whatever a stalled reader has not taken.
    if (raw.writableNeedDrain) raw.destroy();
    else raw.end();
  }
}
