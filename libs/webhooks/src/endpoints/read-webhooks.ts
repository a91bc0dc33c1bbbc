import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import { pageOf, Projections, Streams, type Appended } from '#ledger';
import { agentIdOf, Database, isOperator, notFound, speakingFor, type Caller } from '#platform';
import type {
  Page,
  Webhook,
  WebhookAttempt,
  WebhookAttemptsQuery,
  WebhookDeliveriesQuery,
  WebhookDelivery,
  WebhookEvent,
  WebhooksQuery,
  WebhookWithBacklog,
} from '#schemas';
import { evolve, isVisibleTo, type Endpoint } from '../domain/endpoint.js';
import { webhookAggregate, webhooksView, WITH_URL } from './webhook.aggregate.js';

const COUNTED = 100_000;

/** As JSON has it, whatever the session's time zone. */
const instantOf = (column: string) =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
const MESSAGE = 'idx AS index, records.id AS "messageId", type';

@Injectable()
export class WebhookReader {
  constructor(
    private readonly streams: Streams,
    private readonly projections: Projections,
    private readonly database: Database,
  ) {}

  /** The endpoint as a write left it, so that a repeat gets the first answer. */
  async after({ record }: Appended<WebhookEvent>): Promise<Webhook> {
    const { records } = await this.streams.load(webhookAggregate, record.facts.webhookId, WITH_URL);
    const endpoint = records
      .filter(({ index }) => index <= record.index)
      .reduce<Endpoint | null>(evolve, null);
    assert(endpoint, 'an endpoint that was written to exists');
    return endpoint.webhook;
  }

  async list(caller: Caller, query: WebhooksQuery): Promise<Page<Webhook>> {
    const agentId = isOperator(caller)
      ? query.agentId
      : speakingFor(caller, query.agentId, 'agentId');
    await this.projections.catchUp(webhooksView);
    const rows = await this.database.query<{ index: number; id: string }>(
      `SELECT idx AS index, id FROM webhooks
       WHERE NOT deleted AND ($1::uuid IS NULL OR agent_id = $1) AND ($2::bigint IS NULL OR idx < $2)
       ORDER BY idx DESC LIMIT $3`,
      [agentId, query.cursor, query.limit + 1],
    );
    return pageOf(rows, query, async (shown) => {
      const endpoints = await Promise.all(shown.map(({ id }) => this.load(id)));
      return endpoints.flatMap((endpoint) => endpoint?.webhook ?? []);
    });
  }

  async one(caller: Caller, id: string): Promise<WebhookWithBacklog> {
    const webhook = await this.visible(caller, id);
    const count = (condition: string) =>
      `(SELECT count(*) FROM (SELECT FROM webhook_deliveries WHERE webhook_id = $1 AND ${condition} LIMIT ${COUNTED}) some_rows)`;
    const [backlog] = await this.database.query<Omit<WebhookWithBacklog, keyof Webhook>>(
      `SELECT ${count('due_at IS NOT NULL')} AS pending, ${count('due_at IS NULL')} AS failed,
         (SELECT ${instantOf('failing_since')} FROM webhook_routes WHERE id = $1) AS "failingSince"`,
      [id],
    );
    assert(backlog, 'a query without a table gives a row');
    return { ...webhook, ...backlog };
  }

  async attempts(
    caller: Caller,
    id: string,
    query: WebhookAttemptsQuery,
  ): Promise<Page<WebhookAttempt>> {
    await this.visible(caller, id);
    const rows = await this.database.query<WebhookAttempt & { seq: number }>(
      `SELECT seq, ${MESSAGE}, attempt, ${instantOf('at')} AS at, duration_ms AS "durationMs",
         CASE WHEN succeeded THEN 'succeeded' ELSE 'failed' END AS outcome, status, error, response,
         ${instantOf('next_attempt_at')} AS "nextAttemptAt"
       FROM (
         SELECT * FROM webhook_attempts
         WHERE webhook_id = $1 AND ($2::bigint IS NULL OR seq < $2) AND ($3::bigint IS NULL OR idx = $3)
           AND ($4::text IS NULL OR succeeded = ($4 = 'succeeded'))
         ORDER BY seq DESC LIMIT $5
       ) page JOIN records USING (idx) ORDER BY seq DESC`,
      [id, query.cursor, query.index, query.outcome, query.limit + 1],
    );
    return pageOf(
      rows.map(({ seq, ...attempt }) => ({ index: seq, attempt })),
      query,
      (shown) => shown.map(({ attempt }) => attempt),
    );
  }

  async deliveries(
    caller: Caller,
    id: string,
    query: WebhookDeliveriesQuery,
  ): Promise<Page<WebhookDelivery>> {
    await this.visible(caller, id);
    const rows = await this.database.query<WebhookDelivery>(
      `SELECT ${MESSAGE}, ${instantOf('due_at')} AS "nextAttemptAt", attempts,
         CASE WHEN due_at IS NULL THEN 'failed' ELSE 'pending' END AS status
       FROM (
         SELECT * FROM webhook_deliveries
         WHERE webhook_id = $1 AND ($2::bigint IS NULL OR idx < $2) AND ($3::text IS NULL
           OR ($3 = 'failed' AND due_at IS NULL) OR ($3 = 'pending' AND due_at IS NOT NULL))
         ORDER BY idx DESC LIMIT $4
       ) page JOIN records USING (idx) ORDER BY idx DESC`,
      [id, query.cursor, query.status, query.limit + 1],
    );
    return pageOf(rows, query, (shown) => shown);
  }

  private async load(id: string): Promise<Endpoint | null> {
    return (await this.streams.load(webhookAggregate, id, WITH_URL)).state;
  }

  private async visible(caller: Caller, id: string): Promise<Webhook> {
    const endpoint = await this.load(id);
    if (endpoint && isVisibleTo(agentIdOf(caller) ?? null, endpoint)) return endpoint.webhook;
    throw notFound('webhook', id);
  }
}
