import { Column, Entity, PrimaryColumn, type EntityManager } from 'typeorm';
import { asNumber, insertRows, type Entry, type Projection } from '#ledger';
import type { CheckEvent } from '#schemas';
import { tallyVotes } from './quorum/votes.view.js';

@Entity('checks')
export class CheckRow {
  @PrimaryColumn('bigint', { name: 'idx', transformer: asNumber }) index!: number;
  @Column('timestamptz') at!: Date;
  @Column('uuid', { name: 'agent_id', nullable: true }) agentId!: string | null;
  @Column('text') method!: string;
  @Column('text') verdict!: string;
}

export const verdictsView: Projection<CheckEvent> = {
  name: 'verdicts',
  version: 1,
  tables: ['checks', 'quorum_votes'],
  types: ['check.recorded'],
  async apply(manager: EntityManager, entries: Entry<CheckEvent>[]) {
    const rows = entries.map(({ index, at, facts: { agentId, method, verdict } }) => ({
      idx: index,
      at,
      agent_id: agentId,
      method,
      verdict,
    }));
    await insertRows(manager, 'checks', rows);
    await tallyVotes(manager, entries);
  },
};
