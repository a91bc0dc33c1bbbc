import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { PoolClient } from 'pg';
import { codeOf, type Database } from '#platform';
import type { TreeHead } from '#proof';
import { commitOf } from './commit-statement.js';
import { extendLog, type AppendRequest, type Extension, type Tip } from './extend-log.js';

const UNIQUE_VIOLATION = '23505';
const NOTHING_RESERVED = new Set<string>();

const STREAM_VERSIONS = {
  name: 'stream versions',
  text: `SELECT name, (SELECT coalesce(max(version), 0) FROM records WHERE stream = name) AS version
         FROM unnest($1::text[]) name`,
};

export interface LogAuthority {
  /** Locks the head row on this connection, and returns the tip once it is known to be sound. */
  lockTip(client: PoolClient): Promise<Tip>;
  signCheckpoint(head: TreeHead): string;
  /** Told of each checkpoint after its commit, and before any caller sees it. */
  committed(checkpoint: string): void;
}

/** Null where the bet was lost, and nothing was written. */
type Bet = Promise<Extension | null>;

const isUnstated = (expectedVersion: number | undefined) => expectedVersion === undefined;

/** Commits groups of requests in the order that they come. Other processes may be doing the same. */
export class LogWriter {
  private client: PoolClient | undefined;
  private tip: Tip | undefined;
  /** True at `tip`, and dropped when another writer has moved the log. */
  private readonly versions = new LRUCache<string, number>({ max: 100_000 });
  private readonly inTurn = pLimit(1);
  private underWay = 0;
  /** The newest bet, until the database has answered it. */
  private unanswered: Extension | undefined;

  constructor(
    private readonly database: Database,
    private readonly authority: LogAuthority,
  ) {}

  commit(requests: AppendRequest[]): Promise<Extension> {
    const early = this.underWay++ === 1 ? this.betBehind(requests) : undefined;
    // Its failure is met in its turn.
    early?.catch(() => undefined);
    return this.inTurn(() => this.settle(requests, early));
  }

  close(): void {
    this.client?.release(true);
    this.client = this.tip = undefined;
    this.versions.clear();
  }

  private async settle(requests: AppendRequest[], early: Bet | undefined): Promise<Extension> {
    try {
      const extension =
        (await early) ??
        (await this.commitUnlocked(requests)) ??
        (await this.commitLocked(requests));
      this.tip = extension.tip;
      this.authority.committed(this.tip.checkpoint);
      for (const [stream, version] of extension.versions) this.versions.set(stream, version);
      return extension;
    } catch (error) {
      // The commit may or may not have happened. Ending the connection rolls back what is open.
      this.close();
      throw error;
    } finally {
      this.underWay--;
    }
  }

  private async connect(): Promise<PoolClient> {
    const client = await this.database.connectAlone();
    // A connection that dies while idle must not cost the next caller a failed write.
    return client.once('end', () => {
      if (this.client === client) this.close();
    });
  }

  /** Sends a commit on top of one that is not yet answered. If that one is lost, so is this. */
  private betBehind(requests: AppendRequest[]): Bet | undefined {
    const { client, unanswered } = this;
    if (!client || !unanswered) return undefined;
    const versions = new Map(unanswered.versions);
    if (this.gatherVersions(requests, versions, isUnstated).length > 0) return undefined;
    return this.bet(client, unanswered.tip, requests, versions);
  }

  private async commitUnlocked(requests: AppendRequest[]): Bet {
    const { client, tip } = this;
    if (!client || !tip) return null;
    const versions = new Map<string, number>();
    const unknown = this.gatherVersions(requests, versions, isUnstated);
    if (unknown.length > 0) await this.readVersions(client, unknown, versions);
    return this.bet(client, tip, requests, versions);
  }

  /** One round trip, betting that the log ends at this tip and that nothing conflicts. */
  private async bet(
    client: PoolClient,
    tip: Tip,
    requests: AppendRequest[],
    versions: Map<string, number>,
  ): Bet {
    const extension = this.extend(tip, requests, versions, NOTHING_RESERVED);
    // A conflict with what is cached may be no conflict with the log.
    if (extension.outcomes.some((outcome) => outcome instanceof Error)) return null;
    this.unanswered = extension;
    try {
      const moved = await this.database.query(...commitOf(tip, extension), client);
      return moved.length > 0 ? extension : null;
    } catch (error) {
      if (codeOf(error) === UNIQUE_VIOLATION) return null;
      throw error;
    } finally {
      if (this.unanswered === extension) this.unanswered = undefined;
    }
  }

  /** Reads the truth under the lock, so that only the requests in conflict are refused. */
  private async commitLocked(requests: AppendRequest[]): Promise<Extension> {
    const client = (this.client ??= await this.connect());
    // If this process freezes with the lock, the database frees it for the other nodes.
    await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'`);
    const tip = await this.authority.lockTip(client);
    if (tip.checkpoint !== this.tip?.checkpoint) this.versions.clear();

    const versions = new Map<string, number>();
    const unknown = this.gatherVersions(requests, versions, () => true);
    if (unknown.length > 0) await this.readVersions(client, unknown, versions);
    const extension = this.extend(
      tip,
      requests,
      versions,
      await this.readReserved(client, requests),
    );
    if (extension.rows.length > 0) await this.database.query(...commitOf(tip, extension), client);
    await client.query('COMMIT');
    return extension;
  }

  private extend(
    tip: Tip,
    requests: AppendRequest[],
    versions: Map<string, number>,
    reserved: Set<string>,
  ) {
    const known = { versionOf: (stream: string) => versions.get(stream), reserved };
    return extendLog(tip, requests, known, (head) => this.authority.signCheckpoint(head));
  }

  /** Fills in the missing versions that are cached, and returns the streams that need a lookup. */
  private gatherVersions(
    requests: AppendRequest[],
    versions: Map<string, number>,
    needsLookup: (expectedVersion: number | undefined) => boolean,
  ): string[] {
    const unknown = new Set<string>();
    for (const { records } of requests) {
      for (const { fields, expectedVersion } of records) {
        if (versions.has(fields.stream)) continue;
        const version = this.versions.get(fields.stream);
        if (version !== undefined) versions.set(fields.stream, version);
        else if (needsLookup(expectedVersion)) unknown.add(fields.stream);
      }
    }
    return [...unknown];
  }

  private async readVersions(client: PoolClient, streams: string[], versions: Map<string, number>) {
    const rows = await this.database.query<{ name: string; version: number }>(
      STREAM_VERSIONS,
      [streams],
      client,
    );
    for (const { name, version } of rows) versions.set(name, version);
  }

  private async readReserved(client: PoolClient, requests: AppendRequest[]): Promise<Set<string>> {
    const keys = requests.flatMap(({ reservations }) => reservations.map(({ key }) => key));
    if (keys.length === 0) return NOTHING_RESERVED;
    const rows = await this.database.query<{ key: string }>(
      `SELECT replace(key::text, '-', '') AS key FROM reservations WHERE key = ANY($1)`,
      [keys],
      client,
    );
    return new Set(rows.map(({ key }) => key));
  }
}
