import type { Delivery, Query } from './books.js';
import type { Attempt, Lane } from './lane.js';

/** A dead worker's endpoints are taken over after this long. */
export const LEASE_SECONDS = 6;
const KEPT_ATTEMPTS = 100_000;

const LEASE = `now() + interval '${LEASE_SECONDS} seconds'`;
const UNSERVED = `FROM webhook_routes WHERE paused_from IS NULL AND due_at <= now() AND leased_until < now()`;
const ANY_UNSERVED = { name: 'any unserved route', text: `SELECT ${UNSERVED} LIMIT 1` };

const DUE = {
  name: 'due deliveries',
  text: `SELECT lane.id AS "webhookId", idx AS index, attempts
    FROM unnest($1::uuid[], $2::int[]) lane (id, wanted), LATERAL (
      SELECT idx, attempts FROM webhook_deliveries WHERE webhook_id = lane.id AND due_at <= now()
      ORDER BY due_at, idx LIMIT wanted
    ) due`,
};

// The tables are joined by key in subqueries: a plan made while they were empty would scan them.
const RECORD = {
  name: 'record attempts',
  text: `
    WITH counted AS (
      UPDATE webhook_routes route SET attempts = attempts + count,
        failing_since = CASE WHEN leased_by = $3 THEN to_timestamp(lane.failing_ms / 1000) ELSE failing_since END
      FROM json_to_recordset($1) lane (id uuid, count int, failing_ms float8)
      WHERE route.id = lane.id AND route.id = ANY($4) RETURNING route.id, attempts - count AS before
    ), logged AS (
      INSERT INTO webhook_attempts
      SELECT id, before + place, index, to_timestamp(started_ms / 1000), to_timestamp(next_ms / 1000),
        attempt, duration_ms, status, succeeded, error, response
      FROM json_to_recordset($2) made (id uuid, place int, index bigint, started_ms float8, next_ms float8,
        attempt int, duration_ms int, status int, succeeded boolean, error text, response text)
      JOIN counted USING (id) RETURNING *
    ), arrived AS (
      DELETE FROM webhook_deliveries WHERE ctid = ANY(ARRAY(
        SELECT (SELECT ctid FROM webhook_deliveries WHERE webhook_id = logged.webhook_id AND idx = logged.idx)
        FROM logged WHERE succeeded
      ))
    ), forgotten AS (
      DELETE FROM webhook_attempts WHERE ctid = ANY(ARRAY(
        SELECT (SELECT ctid FROM webhook_attempts WHERE webhook_id = logged.webhook_id AND seq = logged.seq - ${KEPT_ATTEMPTS})
        FROM logged WHERE seq > ${KEPT_ATTEMPTS}
      ))
    )
    INSERT INTO webhook_deliveries SELECT webhook_id, idx, next_attempt_at, attempt FROM logged WHERE NOT succeeded
    ON CONFLICT (webhook_id, idx) DO UPDATE SET due_at = excluded.due_at, attempts = excluded.attempts`,
};

export const anyUnserved = async (query: Query) => (await query(ANY_UNSERVED)).length > 0;

/** Leases endpoints that have something due, those that have waited longest first. */
export function claim(query: Query, worker: string, limit: number) {
  return query<{ id: string; failingSince: Date | null }>(
    `UPDATE webhook_routes SET leased_by = $1, leased_until = ${LEASE}
     WHERE id = ANY(ARRAY(SELECT id ${UNSERVED} ORDER BY due_at LIMIT $2))
     RETURNING id, failing_since AS "failingSince"`,
    ...[worker, limit],
  );
}

/** Gives the ids of those that the worker still holds. */
export async function renew(query: Query, worker: string, lanes: Lane[]): Promise<Set<string>> {
  const rows = await query<{ id: string }>(
    `UPDATE webhook_routes SET leased_until = ${LEASE} WHERE leased_by = $1 AND id = ANY($2) RETURNING id`,
    worker,
    lanes.map(({ id }) => id),
  );
  return new Set(rows.map(({ id }) => id));
}

/** One that still has something due goes to the back of the line. */
export async function release(query: Query, worker: string, lanes: Lane[]): Promise<void> {
  await query(
    `UPDATE webhook_routes SET leased_by = NULL, leased_until = '-infinity', due_at = (
       SELECT greatest(due_at, now()) FROM webhook_deliveries
       WHERE webhook_id = id AND due_at IS NOT NULL ORDER BY due_at LIMIT 1
     ) WHERE leased_by = $1 AND id = ANY($2)`,
    worker,
    lanes.map(({ id }) => id),
  );
}

/** The first deliveries due on each lane, which include any that it is sending already. */
export function due(query: Query, wanted: Map<string, number>) {
  return query<Delivery & { attempts: number }>(DUE, [...wanted.keys()], [...wanted.values()]);
}

/** Logs attempts, and drops or postpones their deliveries. */
export async function record(
  query: Query,
  worker: string,
  made: { lane: Lane; attempts: Attempt[] }[],
): Promise<void> {
  const lanes = made.map(({ lane, attempts }) => ({
    id: lane.id,
    count: attempts.length,
    failing_ms: lane.failingSinceMs,
  }));
  const rows = made.flatMap(({ lane, attempts }) =>
    attempts.map(({ startedMs, endedMs, nextMs, ...attempt }, i) => ({
      ...attempt,
      retryAfter: undefined,
      id: lane.id,
      place: i + 1,
      started_ms: startedMs,
      duration_ms: endedMs - startedMs,
      next_ms: nextMs,
    })),
  );
  const ids = lanes.map(({ id }) => id);
  await query(RECORD, JSON.stringify(lanes), JSON.stringify(rows), worker, ids);
}
