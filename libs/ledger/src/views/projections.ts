import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { Logger } from 'pino';
import type { EntityManager } from 'typeorm';
import { Database, LOGGER, repeatEvery, STOPPING, unavailable, type Repeating } from '#platform';
import { Ledger } from '../ledger.js';
import { LogStore } from '../log-store.js';
import { entryFrom, type LogEvent, type Recorded } from '../record.js';
import type { Projection } from './projection.js';
import { RecentEntries } from './recent-entries.js';

const PAUSE_MS = 250;
const READ_PER_STEP = 2000;
const SCANNED_PER_STEP = 50_000;

const PASS_OVER = {
  name: 'pass over',
  text: `
    WITH stretch AS MATERIALIZED (
      SELECT set_config('synchronous_commit', 'off', true), coalesce(
        $4::text[], ARRAY(SELECT DISTINCT type FROM records WHERE idx >= $1 AND idx < $2)
      ) AS types
    )
    UPDATE projections SET position = $2 WHERE name IN (
      SELECT name FROM projections, stretch
      WHERE position >= $1 AND position < $2 AND NOT ($3::jsonb -> name) ?| types
      FOR UPDATE OF projections SKIP LOCKED
    ) RETURNING name`,
};

const draftSchemaOf = ({ name }: Projection) => `rebuild_${name}`;

async function readEntries(
  manager: EntityManager,
  start: number,
  end: number,
  { types }: Projection,
) {
  const rows = await manager.query<{ leaf: string }[]>(
    'SELECT leaf FROM records WHERE idx >= $1 AND idx < $2 AND type = ANY($3) ORDER BY idx LIMIT $4',
    [start, end, types, READ_PER_STEP],
  );
  return rows.map(({ leaf }) => entryFrom(leaf));
}

@Injectable()
export class Projections implements OnApplicationBootstrap {
  private readonly all = new Map<string, Projection>();
  /** How far each view is known to have come. Another process may have taken it further. */
  private readonly positions = new Map<string, number>();
  /** The end of a stretch in which a view has entries, and which is not worth scanning again for it. */
  private readonly busyUntil = new Map<string, number>();
  private readonly steps = new Map<string, Promise<void>>();
  private readonly recent = new RecentEntries();

  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly store: LogStore,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  get names(): string[] {
    return [...this.all.keys()];
  }

  add<Event extends LogEvent>(projection: Projection<Event>): void {
    this.all.set(projection.name, projection);
  }

  async onApplicationBootstrap(): Promise<void> {
    for (const { name, version } of this.all.values()) {
      const [stored] = await this.database.query<{ version: number }>(
        `INSERT INTO projections (name, version) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING version`,
        [name, version],
      );
      if (stored?.version !== version) await this.rebuild(name);
    }
  }

  /** Keeps every view near the end of the log, so that readers seldom wait. */
  follow(): Repeating {
    this.ledger.commits.on('commit', (records: Recorded[]) => this.recent.add(records));
    return repeatEvery(PAUSE_MS, this.logger.child({ task: 'projections' }), async () => {
      // A database that fails may come back without its newest records.
      let spent = Infinity;
      try {
        const { size } = await this.store.head();
        for (const projection of this.all.values()) await this.reach(projection, size);
        spent = size;
      } finally {
        this.recent.dropBefore(spent);
      }
    });
  }

  /** Resolves once the view covers everything that was committed before the call. */
  async catchUp<Event extends LogEvent>(projection: Projection<Event>): Promise<void> {
    await this.reach(projection, (await this.store.head()).size);
  }

  /** `catchUp` for those who read only the view's rows: with nothing to apply, its cursor may stay behind. */
  async refresh(projection: Projection): Promise<void> {
    const { size } = await this.store.head();
    const seen = this.recent.typesIn(this.positions.get(projection.name) ?? 0, size);
    const isCurrent =
      'apply' in projection && seen?.every((type) => !projection.types.includes(type));
    if (!isCurrent) await this.reach(projection, size);
  }

  /** Builds a view afresh beside the live one, which is served until the two are swapped. */
  async rebuild(name: string): Promise<void> {
    const projection = this.all.get(name);
    if (!projection) throw new Error(`no projection is named ${name}`);
    const draft = draftSchemaOf(projection);
    const { dataSource } = this.database;

    await dataSource.transaction(async (manager) => {
      await manager.query(
        `INSERT INTO projections (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET position = 0`,
        [draft, projection.version],
      );
      await manager.query(`DROP SCHEMA IF EXISTS ${draft} CASCADE; CREATE SCHEMA ${draft}`);
      for (const table of projection.tables)
        await manager.query(`CREATE TABLE ${draft}.${table} (LIKE ${table} INCLUDING ALL)`);
    });
    const { size } = await this.store.head();
    for (let done = false; !done;) {
      this.refuseIfStopping();
      done = await dataSource.transaction((manager) => this.stepDraft(manager, projection, size));
    }
  }

  private async reach(projection: Projection, size: number): Promise<void> {
    const { name } = projection;
    while ((this.positions.get(name) ?? 0) < size) {
      this.refuseIfStopping();
      const step =
        this.steps.get(name) ??
        this.stepLive(projection, size).finally(() => this.steps.delete(name));
      this.steps.set(name, step);
      await step;
    }
  }

  private refuseIfStopping(): void {
    if (this.stopping.aborted) throw unavailable('stopping', 'This server is shutting down.');
  }

  private async stepLive(projection: Projection, size: number): Promise<void> {
    const { name } = projection;
    const start = this.positions.get(name);
    const busyUntil = this.busyUntil.get(name) ?? 0;
    if (start !== undefined && start >= busyUntil && 'apply' in projection) {
      const end = Math.min(size, start + SCANNED_PER_STEP);
      if ((await this.passOver(start, end)).includes(name)) return;
      this.busyUntil.set(name, end);
    }
    const position = await this.database.dataSource.transaction((manager) =>
      this.step(manager, projection, name, size),
    );
    this.noteReached(name, position ?? 0);
  }

  /** Most stretches of the log concern few views. One scan moves all the others past, and names them. */
  private async passOver(start: number, end: number): Promise<string[]> {
    const interests = Object.fromEntries(
      [...this.all.values()]
        .filter((view) => 'apply' in view)
        .map(({ name, types }) => [name, types]),
    );
    const moved = await this.database.query<{ name: string }>(PASS_OVER, [
      start,
      end,
      interests,
      this.recent.typesIn(start, end),
    ]);
    for (const { name } of moved) this.noteReached(name, end);
    return moved.map(({ name }) => name);
  }

  private noteReached(name: string, position: number): void {
    this.positions.set(name, Math.max(position, this.positions.get(name) ?? 0));
  }

  /** True once the draft has replaced the live view, here or in a rebuild that ran beside this one. */
  private async stepDraft(
    manager: EntityManager,
    projection: Projection,
    size: number,
  ): Promise<boolean> {
    const { name, version, tables } = projection;
    const draft = draftSchemaOf(projection);
    const [{ home }] = await manager.query<[{ home: string }]>(
      'SELECT quote_ident(current_schema()) AS home',
    );
    await manager.query(`SET LOCAL search_path = ${draft}, ${home}`);
    const position = await this.step(manager, projection, draft);
    if (position === null) return true;
    if (position < size) return false;

    // Readers rely on a view never going back, so the draft must first pass the live cursor.
    const [live] = await manager.query<[{ position: string }]>(
      'SELECT position FROM projections WHERE name = $1 FOR UPDATE',
      [name],
    );
    let reached = position;
    while (reached < Number(live.position))
      reached = (await this.step(manager, projection, draft)) ?? Infinity;
    for (const table of tables)
      await manager.query(
        `DROP TABLE ${home}.${table}; ALTER TABLE ${draft}.${table} SET SCHEMA ${home}`,
      );
    await manager.query(`DROP SCHEMA ${draft}`);
    await manager.query('DELETE FROM projections WHERE name = $1', [draft]);
    await manager.query('UPDATE projections SET position = $2, version = $3 WHERE name = $1', [
      name,
      reached,
      version,
    ]);
    return true;
  }

  /** Applies the next entries under the cursor's lock. Returns its new position, or null if it is gone. */
  private async step(
    manager: EntityManager,
    projection: Projection,
    cursor: string,
    upTo = Infinity,
  ): Promise<number | null> {
    // A view that a crash sets back is only redone, so its commits need not wait for the disk.
    const [row] = await manager.query<{ position: string; size: string }[]>(
      `SELECT position, size, set_config('synchronous_commit', 'off', true)
       FROM projections, log_head WHERE name = $1 FOR UPDATE OF projections`,
      [cursor],
    );
    if (!row) return null;
    const start = Number(row.position);
    const end = Math.min(Number(row.size), upTo, start + SCANNED_PER_STEP);
    if (start >= end) return start;

    const position = await this.advance(manager, projection, start, end);
    await manager.query('UPDATE projections SET position = $2 WHERE name = $1', [cursor, position]);
    return position;
  }

  /** Gives a view the next of its entries in a stretch of the log, and returns how far that takes it. */
  private async advance(
    manager: EntityManager,
    projection: Projection,
    start: number,
    end: number,
  ): Promise<number> {
    if ('cover' in projection) return projection.cover(manager, start, end);
    const held = this.recent.entriesIn(start, end, projection.types);
    const entries = held ?? (await readEntries(manager, start, end, projection));
    if (entries.length > 0) await projection.apply(manager, entries);
    return held ? end : (entries[READ_PER_STEP - 1]?.index ?? end - 1) + 1;
  }
}
