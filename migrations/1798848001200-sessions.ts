import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Sessions1798848001200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE sessions (
        token_hash text PRIMARY KEY,
        key_id text NOT NULL,
        sealed_key bytea NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX sessions_by_key ON sessions (key_id, expires_at);
      CREATE INDEX sessions_by_expiry ON sessions (expires_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE sessions');
  }
}
