import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Activity1798848001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A full stretch of the log, from the index first, with each record's time in milliseconds.
      -- Nodes' clocks differ, so the first record need not be the earliest.
      CREATE TABLE stretches (
        first bigint PRIMARY KEY,
        earliest bigint NOT NULL,
        latest bigint NOT NULL,
        times bigint[] NOT NULL
      );
      CREATE TABLE record_terms (
        term text COLLATE "C",
        first bigint,
        type text COLLATE "C",
        places integer[] NOT NULL,
        roles integer NOT NULL,
        PRIMARY KEY (term, first, type)
      );
      ALTER TABLE stretches ALTER times SET STATISTICS 0;
      ALTER TABLE record_terms ALTER places SET STATISTICS 0;
      -- A period of width milliseconds; the whole log has the width 0.
      CREATE TABLE activity_counts (
        width integer,
        start bigint,
        measure text COLLATE "C",
        sum numeric NOT NULL,
        PRIMARY KEY (width, start, measure)
      );

      CREATE TABLE roster (
        idx bigint PRIMARY KEY,
        id uuid NOT NULL UNIQUE,
        vouched boolean NOT NULL DEFAULT false,
        identity text NOT NULL DEFAULT 'NOT_MINTED',
        wallet text
      );
      CREATE INDEX ON roster (vouched, idx);
      CREATE INDEX ON roster (identity, idx);
      CREATE INDEX ON roster (wallet, idx) WHERE wallet IS NOT NULL;

      -- Not a view: what each worker process last saw.
      CREATE TABLE worker_reports (id uuid PRIMARY KEY, at timestamptz NOT NULL, report json NOT NULL);

      ALTER TABLE api_keys ADD expires_at timestamptz;
      CREATE INDEX ON api_keys (expires_at) WHERE expires_at IS NOT NULL;
      CREATE INDEX ON api_keys (agent_id, id);
      CREATE INDEX ON api_keys (role, id);
      CREATE INDEX ON purchases ((state ->> 'serviceId'), idx);
      CREATE INDEX ON services (status, idx);
      CREATE INDEX ON services (method, status, idx);
      CREATE INDEX ON anchors (size);
      CREATE INDEX ON anchors (tx_hash);
      CREATE INDEX ON chain_transactions (sender, status, nonce) WHERE status <> 'succeeded';
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Undoing this would bring rotated keys back to life.'));
  }
}
