import { Injectable } from '@nestjs/common';
import { Database, type Statement } from '#platform';

export type Query = <Row extends object = object>(
  sql: Statement | string,
  ...values: unknown[]
) => Promise<Row[]>;

// What a crash undoes here is only sent again, so these commits need not wait for the disk.
const LOCK = `; SELECT pg_advisory_xact_lock(hashtext('counterfoil webhooks')); SET LOCAL synchronous_commit = off`;

/** The tables that say what is owed to each endpoint. Changes to them are few and large, and take turns. */
@Injectable()
export class Books {
  constructor(private readonly database: Database) {}

  readonly read: Query = (sql, ...values) => this.database.query(sql, values);

  change<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    return this.database.transaction(
      (client) => work((sql, ...values) => this.database.query(sql, values, client)),
      LOCK,
    );
  }
}

export interface Route {
  id: string;
  agentId: string | null;
  types: string[] | null;
}

export interface Delivery {
  webhookId: string;
  index: number;
}

const ENQUEUE = {
  name: 'enqueue deliveries',
  text: `
    WITH woken AS (
      UPDATE webhook_routes SET due_at = now() WHERE id = ANY($3) AND (due_at IS NULL OR due_at > now())
    )
    INSERT INTO webhook_deliveries (webhook_id, idx, due_at)
    SELECT *, now() FROM unnest($1::uuid[], $2::bigint[])
    ON CONFLICT (webhook_id, idx) DO UPDATE SET attempts = 0, due_at = now()`,
};

/** A delivery that is there already starts its attempts afresh. */
export async function enqueue(query: Query, deliveries: Delivery[]): Promise<void> {
  if (deliveries.length === 0) return;
  const ids = deliveries.map(({ webhookId }) => webhookId);
  await query(
    ENQUEUE,
    ids,
    deliveries.map(({ index }) => index),
    [...new Set(ids)],
  );
}
