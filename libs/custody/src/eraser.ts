import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { UntrackClaim } from '#checks';
import {
  entryFrom,
  ERASED,
  insertRows,
  LogStore,
  Outbox,
  SYSTEM,
  type Duty,
  type Entry,
  type Projection,
  type Write,
} from '#ledger';
import { Database } from '#platform';
import type { Erasure, EventOf } from '#schemas';
import { Reach } from './domain/erasure.js';

export type Erased = EventOf<'content.erased'>;

/** Few enough that the embedded database, which blocks while it works, is soon free again. */
const SCANNED_AT_ONCE = 10_000;

const BY_SYSTEM: Write = { ...SYSTEM, caller: { role: 'admin', keyId: 'system' } };

const erasuresView: Projection<Erased> = {
  name: 'erasures',
  version: 1,
  tables: ['erasures'],
  types: ['content.erased'],
  apply: (manager, entries) =>
    insertRows(
      manager,
      'erasures',
      entries.map(({ index }) => ({ idx: index })),
    ),
};

/** Carries out recorded erasures. Views and queues hold no content, so the log's own table is nearly all there is. */
@Injectable()
export class Eraser implements Duty {
  readonly kind = 'erase';
  readonly view = erasuresView;

  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly commands: CommandBus,
    outbox: Outbox,
  ) {
    outbox.add(this);
  }

  /** Those that a crash cut short, or that wait for a check to end. */
  owed(limit: number): Promise<{ subject: string }[]> {
    return this.database.query(
      'SELECT idx::text AS subject FROM erasures WHERE NOT EXISTS (SELECT FROM erasures_done done WHERE done.idx = erasures.idx) LIMIT $1',
      [limit],
    );
  }

  async run(index: string): Promise<void> {
    const [record] = await this.store.at<Erased>([Number(index)]);
    assert(record, 'an erasure that is owed has been recorded');
    const reach = new Reach(record.facts);
    for await (const entries of this.candidates(record.facts, record.index)) {
      const reached = entries.filter((entry) => reach.includes(entry));
      if (reached.length > 0) await this.scrub(reached);
    }
    // This moves the claim's stream on, so a recheck that has read its text can no longer record it.
    for (const id of reach.trackedClaims)
      await this.commands.execute(new UntrackClaim(BY_SYSTEM, { id }));
    if (reach.mayHaveCopies) await this.scrubCopies(reach, record.index);
    if (reach.runningChecks.size > 0) return;
    await this.database.query('INSERT INTO erasures_done VALUES ($1) ON CONFLICT DO NOTHING', [
      index,
    ]);
  }

  /** What an erasure would reach, were it recorded now. */
  async reachOf(erasure: Erasure): Promise<Reach> {
    const reach = new Reach(erasure);
    for await (const entries of this.candidates(erasure, (await this.store.head()).size)) {
      for (const entry of entries) reach.includes(entry);
    }
    return reach;
  }

  /** A check can begin between the moment that an erasure is allowed and the end of its work. */
  private async scrubCopies(reach: Reach, from: number): Promise<void> {
    const { size } = await this.store.head();
    for (let start = from; start < size; start += SCANNED_AT_ONCE) {
      const entries = await this.leaves(`idx >= $2 AND starts_with(stream, 'check/')`, [
        start + SCANNED_AT_ONCE,
        start,
      ]);
      const copies = entries.filter((entry) => reach.includesCopy(entry));
      if (copies.length > 0) await this.scrub(copies);
    }
  }

  /** The first value is the index to stop before. */
  private async leaves(condition: string, values: unknown[]): Promise<Entry[]> {
    const rows = await this.database.query<{ leaf: string }>(
      `SELECT leaf FROM records WHERE idx < $1 AND ${condition} ORDER BY idx`,
      values,
    );
    return rows.map(({ leaf }) => entryFrom(leaf));
  }

  /** In log order, a superset of the records before `end` that the erasure reaches. */
  private async *candidates({ of, subjectId }: Erasure, end: number): AsyncGenerator<Entry[]> {
    if (of === 'record') {
      const checks = `SELECT 'check/' || $2 UNION SELECT 'check/' || (leaf::json #>> '{facts,checkId}') FROM records WHERE stream = 'tracked/' || $2`;
      yield await this.leaves(`(id = $2::text::uuid OR stream = ANY(ARRAY(${checks})))`, [
        end,
        subjectId,
      ]);
    }
    if (of === 'purchase') {
      const parts = `SELECT unnest(ARRAY[id, (leaf::json #>> '{facts,checkId}')::uuid]) FROM records WHERE stream IN ('purchase/' || $2, 'draft/' || $2)`;
      yield await this.leaves(`id IN (${parts})`, [end, subjectId]);
    }
    if (of !== 'agent') return;
    for (let start = 0; start < end; start += SCANNED_AT_ONCE) {
      yield await this.leaves(
        `idx >= $2 AND (strpos(leaf, $3) > 0 OR strpos(leaf, '"purchaseId"') > 0)`,
        [Math.min(end, start + SCANNED_AT_ONCE), start, subjectId],
      );
    }
  }

  // A reservation without a fingerprint on a registration is the hash of the agent's name.
  private async scrub(entries: Entry[]): Promise<void> {
    await this.database.query(
      `WITH scrubbed AS (
         UPDATE records SET content = NULL WHERE idx = ANY($1) AND content IS NOT NULL
       ), unnamed AS (
         DELETE FROM reservations WHERE first_index = ANY($2) AND fingerprint IS NULL
       )
       UPDATE reservations SET fingerprint = $3 WHERE fingerprint IS NOT NULL AND first_index IN (
         SELECT (SELECT max(first_index) FROM reservations WHERE first_index <= idx) FROM unnest($1::bigint[]) idx
       ) AND int8range(first_index, first_index + count) && (SELECT range_agg(int8range(idx, idx + 1)) FROM unnest($1::bigint[]) idx)`,
      [
        entries.map(({ index }) => index),
        entries.filter(({ type }) => type === 'agent.registered').map(({ index }) => index),
        ERASED,
      ],
    );
  }
}
