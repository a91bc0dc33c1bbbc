import type { MigrationInterface } from 'typeorm';

export class Grants1798848001100 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
