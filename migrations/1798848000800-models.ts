import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Models1798848000800 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE model_spending (
        day date,
        payer text,
        used integer NOT NULL,
        PRIMARY KEY (day, payer)
      );

      CREATE TABLE quorum_votes (
        hour timestamptz,
        voter text,
        family text,
        asked integer NOT NULL,
        said_true integer NOT NULL,
        said_false integer NOT NULL,
        said_unsure integer NOT NULL,
        agreed integer NOT NULL,
        opposed integer NOT NULL,
        latency_ms bigint NOT NULL,
        input_tokens bigint NOT NULL,
        output_tokens bigint NOT NULL,
        cost_micros bigint NOT NULL,
        last_fault text,
        PRIMARY KEY (hour, voter, family)
      );

      CREATE TABLE queued_checks (idx bigint PRIMARY KEY, id uuid NOT NULL UNIQUE);

      CREATE TABLE tracked_claims (
        idx bigint PRIMARY KEY,
        id uuid NOT NULL UNIQUE,
        agent_id uuid,
        status text NOT NULL,
        due_at timestamptz,
        state jsonb NOT NULL
      );
      CREATE INDEX ON tracked_claims (agent_id, idx);
      CREATE INDEX ON tracked_claims (status, idx);
      CREATE INDEX ON tracked_claims (due_at) WHERE due_at IS NOT NULL;
      CREATE TABLE tracked_readings (tracked_id uuid, idx bigint, PRIMARY KEY (tracked_id, idx));

      CREATE TABLE documents (idx bigint PRIMARY KEY, id uuid NOT NULL UNIQUE, listing text NOT NULL);
      CREATE TABLE document_passages (
        document_id uuid,
        place integer,
        text text NOT NULL,
        words tsvector NOT NULL,
        PRIMARY KEY (document_id, place)
      );
      CREATE INDEX ON document_passages USING gin (words);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE model_spending, quorum_votes, queued_checks, tracked_claims, tracked_readings,
        documents, document_passages`);
  }
}
