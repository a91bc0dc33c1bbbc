import type { MigrationInterface } from 'typeorm';

export class Webhooks1798848000900 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
