import { Controller, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import {
  Endpoint,
  EVENT_STREAM,
  fieldProblem,
  LOGGER,
  sendEventStream,
  STOPPING,
  type ApiRequest,
} from '#platform';
import { count, eventsQuery, eventType, readAnswer, type EventsQuery } from '#schemas';
import { eventTypes } from '../record-types.js';
import { RecordFeed } from './record-feed.js';
import { framesOf } from './shared-reads.js';
import type { Subscription } from './subscription.js';

const LAST_EVENT_ID = 'Last-Event-ID';

function resumePointOf({ headers }: ApiRequest): number | undefined {
  const lastId = headers['last-event-id'];
  if (!lastId) return undefined;
  const parsed = count.safeParse(lastId);
  if (parsed.success) return parsed.data + 1;
  throw fieldProblem(
    400,
    'invalid_field',
    LAST_EVENT_ID,
    'must be the id of an event: a log index',
  );
}

@Controller()
export class EventsController {
  constructor(
    private readonly feed: RecordFeed,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  @Endpoint({
    name: 'events',
    route: 'GET /v1/events',
    summary:
      "Follow the log as server-sent events. An event's id is its log index, for Last-Event-ID",
    access: 'public',
    query: eventsQuery,
    answer: EVENT_STREAM,
  })
  async events(
    @Req() request: ApiRequest<unknown, EventsQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { caller, ip, query } = request;
    const resumed = resumePointOf(request);
    const subscription = await this.feed.follow(
      { caller, ip, ...query, from: resumed ?? query.from },
      resumed === undefined ? 'from' : LAST_EVENT_ID,
    );
    // The reader reconnects, and resumes where it was.
    await this.send(subscription, reply).catch((err: unknown) =>
      this.logger.warn({ err, requestId: request.id }, 'an event stream failed'),
    );
  }

  @Endpoint({
    name: 'eventTypes',
    route: 'GET /v1/event-types',
    summary: 'List the types of record, with their schemas',
    access: 'public',
    answer: readAnswer(z.array(eventType)),
  })
  types() {
    return { data: eventTypes() };
  }

  private send(subscription: Subscription, reply: FastifyReply): Promise<void> {
    let lastSent = -1;
    const passed = () =>
      subscription.position - 1 > lastSent ? subscription.position - 1 : undefined;
    void reply.header('counterfoil-from', subscription.position);
    return sendEventStream(reply, { stopping: this.stopping, passed }, async function* (ended) {
      ended.addEventListener('abort', () => subscription.close());
      for (let batch; !ended.aborted && (batch = await subscription.nextBatch());) {
        lastSent = batch.at(-1)?.event.data.index ?? lastSent;
        // Emptied, so that a stalled reader holds only the bytes.
        yield framesOf(batch.splice(0));
      }
    }).finally(() => subscription.close());
  }
}
