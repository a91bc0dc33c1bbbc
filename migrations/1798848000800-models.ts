import type { MigrationInterface } from 'typeorm';

export class Models1798848000800 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
