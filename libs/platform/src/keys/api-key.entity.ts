import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Role } from '#schemas';

@Entity('api_keys')
export class ApiKeyRow {
  /** The id of the record that issued the key. */
  @PrimaryColumn('uuid') id!: string;
  @Column('text') hash!: string;
  @Column('text') role!: Role;
  @Column('uuid', { name: 'agent_id', nullable: true }) agentId!: string | null;
  /** Gives the key back only together with the key that asked for it, which is not stored. */
  @Column('text', { nullable: true }) seed!: string | null;
  @Column('boolean') revoked!: boolean;
  /** Set when the key is rotated. */
  @Column('timestamptz', { name: 'expires_at', nullable: true }) expiresAt!: Date | null;
}
