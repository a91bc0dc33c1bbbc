import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Webhooks1798848000900 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A view, for lists. An endpoint's URL is in the content of its records only.
      CREATE TABLE webhooks (
        idx bigint PRIMARY KEY,
        id uuid NOT NULL UNIQUE,
        agent_id uuid,
        deleted boolean NOT NULL
      );
      CREATE INDEX ON webhooks (agent_id, idx);

      -- A secret has the id of the record that introduced it.
      CREATE TABLE webhook_secrets (id uuid PRIMARY KEY, webhook_id uuid NOT NULL, secret text NOT NULL);
      CREATE INDEX ON webhook_secrets (webhook_id);

      -- How far the log has been turned into deliveries.
      CREATE TABLE webhook_cursor (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        position bigint NOT NULL
      );

      -- The endpoints as they stood at that position, and which worker is sending to each.
      CREATE TABLE webhook_routes (
        id uuid PRIMARY KEY,
        agent_id uuid,
        types text[],
        paused_from bigint,
        due_at timestamptz,
        leased_by uuid,
        leased_until timestamptz NOT NULL DEFAULT '-infinity',
        failing_since timestamptz,
        attempts bigint NOT NULL DEFAULT 0
      ) WITH (fillfactor = 50);
      CREATE INDEX ON webhook_routes (agent_id) WHERE paused_from IS NULL;
      CREATE INDEX ON webhook_routes (due_at) WHERE paused_from IS NULL AND due_at IS NOT NULL;

      -- What has not arrived. With no due_at, it has used up its attempts.
      CREATE TABLE webhook_deliveries (
        webhook_id uuid,
        idx bigint,
        due_at timestamptz,
        attempts integer NOT NULL DEFAULT 0,
        PRIMARY KEY (webhook_id, idx)
      );
      CREATE INDEX ON webhook_deliveries (webhook_id, due_at, idx);

      CREATE TABLE webhook_attempts (
        webhook_id uuid,
        seq bigint,
        idx bigint NOT NULL,
        at timestamptz NOT NULL,
        next_attempt_at timestamptz,
        attempt integer NOT NULL,
        duration_ms integer NOT NULL,
        status integer,
        succeeded boolean NOT NULL,
        error text,
        response text,
        PRIMARY KEY (webhook_id, seq)
      );
      CREATE INDEX ON webhook_attempts (webhook_id, idx);
      CREATE INDEX ON webhook_attempts (webhook_id, seq) WHERE NOT succeeded;

      -- Work on a range of the log that is too large for one step.
      CREATE TABLE webhook_chores (
        asked_at bigint,
        kind text CHECK (kind IN ('replay', 'retry', 'purge')),
        webhook_id uuid NOT NULL,
        position bigint NOT NULL,
        until bigint NOT NULL,
        served_at timestamptz NOT NULL DEFAULT '-infinity',
        PRIMARY KEY (asked_at, kind)
      );
      CREATE INDEX ON webhook_chores (webhook_id);
      CREATE INDEX ON webhook_chores (served_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE webhooks, webhook_secrets, webhook_cursor, webhook_routes,
      webhook_deliveries, webhook_attempts, webhook_chores`);
  }
}
