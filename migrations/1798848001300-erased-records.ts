import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Lets a count leave out erased records without reading the others. An append adds nothing to it. */
export class ErasedRecords1798848001300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE INDEX records_erased ON records (idx) WHERE content IS NULL');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX records_erased');
  }
}
