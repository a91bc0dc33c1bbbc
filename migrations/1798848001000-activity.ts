import type { MigrationInterface } from 'typeorm';

export class Activity1798848001000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
