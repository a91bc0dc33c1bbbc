import type { MigrationInterface } from 'typeorm';

export class Sessions1798848001200 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
