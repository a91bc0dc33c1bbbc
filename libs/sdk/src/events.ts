import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { eventsQuery, isOfTypes, liveEventOf, type LiveEvent } from '#schemas';
import { ApiError, ConnectionError, CounterfoilError } from './errors.js';
import { asRead, type Session } from './session.js';
import { objectIn } from './transport.js';
import { demand, demandAgreement, type Proven } from './verifier.js';
import { pause } from './wait.js';

const ROUTE = '/v1/events';
/** Three of the server's heartbeats. */
const SILENCE_MS = 45_000;
const RECONNECT_MS = 500;

export interface EventOptions {
  signal?: AbortSignal;
  /** Called each time the stream opens, with the first index that it covers. */
  onOpen?: (from: number) => void;
}

export interface EventFilter {
  /** The first log index. By default, the next to be written. */
  from?: number;
  /** Record types, or families such as `purchase.*`. */
  types?: string[];
  /** Only the records that concern this agent. */
  agentId?: string;
}

/** Ends quietly when the connection breaks or falls silent. It reads only as fast as its caller. */
async function* messagesOf({ body }: Response): AsyncGenerator<EventSourceMessage> {
  if (!body) return;
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => parsed.push(message) });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => void reader.cancel().catch(() => undefined);
  try {
    for (;;) {
      const silence = setTimeout(hangUp, SILENCE_MS);
      const chunk = await reader.read().catch(() => undefined);
      clearTimeout(silence);
      if (!chunk || chunk.done) return;
      parser.feed(chunk.value);
      yield* parsed.splice(0);
    }
  } finally {
    hangUp();
  }
}

/** Opens what a webhook or a stream tells. The rest of it is not signed, and must agree with its receipt. */
export async function openEvent(session: Session, event: unknown): Promise<Proven> {
  const { receipt, data } = (event ?? {}) as Partial<LiveEvent>;
  const record = await session.open(receipt);
  const signed = liveEventOf(record, record.receipt);
  demandAgreement(event, { type: signed.type, timestamp: signed.timestamp });
  demandAgreement(data, signed.data);
  return record;
}

const isOutage = (error: unknown) =>
  error instanceof ConnectionError || (error instanceof ApiError && error.status >= 500);

export async function* followEvents(
  session: Session,
  { from, types, agentId }: EventFilter,
  { signal, onOpen }: EventOptions,
): AsyncGenerator<Proven> {
  const { http } = session;
  await session.pins(signal);
  const isWhole = !types && !agentId;
  let hasOpened = false;
  for (let next = from; ;) {
    if (hasOpened) await pause(RECONNECT_MS, signal);
    const query = { from: next, types, agentId };
    const response = await http.expect(ROUTE, { query, signal }).catch((error: unknown) => {
      // A restart may take longer than the retries of one request.
      if (hasOpened && isOutage(error)) return null;
      throw error;
    });
    if (!response) continue;
    hasOpened = true;
    const patterns = asRead(eventsQuery, { types }).types;
    const start = response.headers.get('counterfoil-from');
    if (start !== null) next ??= Number(start);
    if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
      await response.body?.cancel();
      throw new CounterfoilError(`${http.url}${ROUTE} is not a stream of events`);
    }
    if (next !== undefined) onOpen?.(next);
    for await (const { event, data } of messagesOf(response)) {
      if (event === 'problem') {
        const problem: { status?: number } = objectIn(data) ?? {};
        throw new ApiError(http.url + ROUTE, problem.status ?? 500, problem);
      }
      if (data === '') continue;
      const record = await openEvent(session, objectIn(data));
      const expected = next ?? record.index;
      const isNext = isWhole ? record.index === expected : record.index >= expected;
      demand(isNext, 'answer', `it sent record ${record.index} where ${expected} was due`);
      const isWanted = isOfTypes(patterns, record.type);
      demand(isWanted, 'answer', `it sent a ${record.type} record, which was not asked for`);
      next = record.index + 1;
      yield record;
    }
  }
}
