import assert from 'node:assert';
import { EventEmitter } from 'node:events';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Database, type WriteQueue } from '#platform';
import type { AppendRequest, Extension } from './append/extend-log.js';
import { GroupCommit } from './append/group-commit.js';
import { LogWriter } from './append/log-writer.js';
import { prepareRecord } from './append/prepare.js';
import { LogKeeper } from './keys/log-keeper.js';
import type { Appended, Draft, LogEvent, Recorded } from './record.js';
import type { Reservation } from './reservation.js';

export interface Author {
  actor: string;
  idempotency?: Reservation;
}

/** The author of what workers record. */
export const SYSTEM: Author = { actor: 'system' };

let clock = { ms: 0, text: '' };

// Formatting a date costs as much as a hash, and many appends share a millisecond.
function timeNow(): string {
  const ms = Date.now();
  if (ms !== clock.ms) clock = { ms, text: new Date(ms).toISOString() };
  return clock.text;
}

@Injectable()
export class Ledger implements OnApplicationShutdown {
  /** Tells of this process's own commits. It is a way to react sooner, never a way to miss nothing. */
  readonly commits = new EventEmitter<{ commit: [records: Recorded[]] }>().setMaxListeners(0);
  private readonly writer: LogWriter;
  private readonly groups: GroupCommit;

  constructor(
    database: Database,
    private readonly keeper: LogKeeper,
  ) {
    this.writer = new LogWriter(database, keeper);
    this.groups = new GroupCommit((requests) => this.commit(requests), {
      overlaps: database.pipelines,
    });
  }

  get queue(): WriteQueue {
    return this.groups;
  }

  /**
   * Appends all the drafts or none, and resolves once they are durable.
   * Rejects with `VersionConflict` or `AlreadyReserved` if another append got there first.
   */
  append<Event extends LogEvent>(
    { actor, idempotency }: Author,
    drafts: Draft<Event>[],
    reservations: Reservation[] = [],
  ): Promise<Appended<Event>> {
    assert(drafts.length > 0, 'an append has a record');
    return this.groups.submit(() => {
      const at = timeNow();
      return {
        records: drafts.map((draft) => prepareRecord(draft, actor, at)),
        reservations: idempotency ? [idempotency, ...reservations] : reservations,
      };
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.groups.idle();
    this.writer.close();
    await this.keeper.close();
  }

  private async commit(requests: AppendRequest[]): Promise<Extension['outcomes']> {
    const { rows, outcomes } = await this.writer.commit(requests);
    this.commits.emit(
      'commit',
      rows.map(({ record }) => record),
    );
    return outcomes;
  }
}
