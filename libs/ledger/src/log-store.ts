import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { PoolClient } from 'pg';
import { Database } from '#platform';
import {
  HASH_BYTES,
  hashLeaf,
  inclusionRanges,
  parseCheckpoint,
  subtreesOf,
  toHex,
  Tree,
  type Content,
  type Hash,
  type Range,
  type Subtree,
} from '#proof';
import { batched } from './batched.js';
import { entryFrom, type Appended, type LogEvent, type Recorded } from './record.js';
import { readerOf, type SubtreeHashes } from './subtree-hashes.js';

export interface Signed {
  checkpoint: string;
  handovers: string[];
}

export interface Head extends Signed {
  size: number;
  verifierKey: string;
  /** Restored from a backup that is not known to be the newest. */
  restored: boolean;
}

export interface ReadOptions {
  /** The types whose content is wanted. Content can be megabytes, so none is read unless named. */
  contentOf?: readonly string[];
}

export interface RecordRow {
  idx: number;
  leaf: string;
  content: string | null;
}

/** A record with its proof. Its content is null if it is large and `withContent` has not read it. */
export type Proven<Event extends LogEvent = LogEvent> = Appended<Event> & { contentBytes: number };

export type Lookup =
  { ids: readonly string[] } | { indexes: readonly number[] } | { leafHash: string };

const COLUMNS = 'idx, leaf, CASE WHEN type = ANY($2) THEN content END AS content';

/** Content up to this size comes with its record. Larger is read only once it is known to be wanted. */
const INLINE_BYTES = 4096;
const WITH_CHECKPOINT = `SELECT idx, leaf, checkpoint, handovers, octet_length(content) AS bytes,
  CASE WHEN octet_length(content) <= ${INLINE_BYTES} THEN content END AS content
  FROM records, log_head WHERE`;

const HEAD = {
  name: 'head',
  text: 'SELECT size, checkpoint, handovers, restored, verifier_key AS "verifierKey" FROM log_head',
};
const LOCKED_HEAD = { name: 'locked head', text: `${HEAD.text} FOR UPDATE` };
const PROVE_IDS = { name: 'prove ids', text: `${WITH_CHECKPOINT} id = ANY($1)` };
const PROVE_INDEXES = { name: 'prove indexes', text: `${WITH_CHECKPOINT} idx = ANY($1)` };
const PROVE_HASH = {
  name: 'prove hash',
  text: `${WITH_CHECKPOINT} hash_prefix = ('x' || left($1, 16))::bit(64)::bigint
         AND substring(hashes FOR ${HASH_BYTES}) = decode($1, 'hex')`,
};
const BY_INDEXES = {
  name: 'records by index',
  text: `SELECT ${COLUMNS} FROM records WHERE idx = ANY($1)`,
};
const BY_STREAMS = {
  name: 'records by stream',
  text: `SELECT ${COLUMNS} FROM records WHERE stream = ANY($1)`,
};
const CONTENTS = { name: 'contents', text: 'SELECT idx, content FROM records WHERE idx = ANY($1)' };
const HASHES = { name: 'hashes', text: 'SELECT idx, hashes FROM records WHERE idx = ANY($1)' };

/** Subtrees this tall are few, and every proof needs some, so their hashes are kept in memory. */
const CACHED_FROM_LEVEL = 5;

const contentFrom = (text: string | null | undefined) =>
  text ? (JSON.parse(text) as Content<object>) : null;

export function recordFrom<Event extends LogEvent>({ leaf, content }: RecordRow): Recorded<Event> {
  return Object.assign(entryFrom(leaf), {
    leaf,
    leafHash: toHex(hashLeaf(leaf)),
    content: contentFrom(content),
  }) as Recorded<Event>;
}

const splitHashes = (bytes: Buffer): Hash[] =>
  Array.from({ length: bytes.length / HASH_BYTES }, (_, level) =>
    bytes.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES),
  );

/** Reads the log. The caller says which events it expects; a stream holds only its own kind. */
@Injectable()
export class LogStore {
  private readonly tallSubtrees = new LRUCache<number, Buffer>({ max: 50_000 });
  /** By the types whose content they read. */
  private readonly streamReaders = new Map<string, (stream: string) => Promise<Recorded[]>>();

  constructor(private readonly database: Database) {}

  /** Given a connection with an open transaction, it locks the head too. */
  async head(lockedBy?: PoolClient): Promise<Head> {
    const [head] = await this.database.query<Head>(lockedBy ? LOCKED_HEAD : HEAD, [], lockedBy);
    assert(head, 'the log has a head');
    return head;
  }

  /** The records of these streams, in log order. */
  async streams<Event extends LogEvent>(
    streams: string[],
    { contentOf = [] }: ReadOptions = {},
  ): Promise<Recorded<Event>[]> {
    const rows = await this.database.query<RecordRow>(BY_STREAMS, [streams, contentOf]);
    return rows.sort((a, b) => a.idx - b.idx).map(recordFrom<Event>);
  }

  /** One stream's records. Streams that are asked for together are read in one query. */
  stream<Event extends LogEvent>(
    stream: string,
    { contentOf = [] }: ReadOptions = {},
  ): Promise<Recorded<Event>[]> {
    const wanted = contentOf.join();
    let read = this.streamReaders.get(wanted);
    if (!read) {
      read = batched(async (streams: readonly string[]) => {
        const found = new Map(streams.map((name) => [name, [] as Recorded[]]));
        for (const record of await this.streams([...found.keys()], { contentOf }))
          found.get(record.stream)?.push(record);
        return streams.map((name) => [...(found.get(name) ?? [])]);
      });
      this.streamReaders.set(wanted, read);
    }
    return read(stream) as Promise<Recorded<Event>[]>;
  }

  /** The records at these indexes, in the order given. */
  async at<Event extends LogEvent>(
    indexes: number[],
    { contentOf = [] }: ReadOptions = {},
  ): Promise<Recorded<Event>[]> {
    const rows = await this.database.query<RecordRow>(BY_INDEXES, [indexes, contentOf]);
    const byIndex = new Map(rows.map((row) => [row.idx, row]));
    return indexes.flatMap((index) => byIndex.get(index) ?? []).map(recordFrom<Event>);
  }

  /** The records that are found, in log order, with their proofs under the latest checkpoint. */
  async proveAll<Event extends LogEvent>(lookup: Lookup): Promise<Proven<Event>[]> {
    const [statement, value] =
      'ids' in lookup
        ? [PROVE_IDS, lookup.ids]
        : 'indexes' in lookup
          ? [PROVE_INDEXES, lookup.indexes]
          : [PROVE_HASH, lookup.leafHash];
    const rows = await this.database.query<RecordRow & Signed & { bytes: number | null }>(
      statement,
      [value],
    );
    if (!rows[0]) return [];
    const indexes = rows.sort((a, b) => a.idx - b.idx).map(({ idx }) => idx);
    const withProof = await this.prover<Event>(rows[0], indexes);
    return rows.map((row) => Object.assign(withProof([row]), { contentBytes: row.bytes ?? 0 }));
  }

  /** Reads the content that was too large to come with these records. */
  async withContent(proven: Proven[]): Promise<void> {
    const large = proven.filter(({ contentBytes }) => contentBytes > INLINE_BYTES);
    if (large.length === 0) return;
    const rows = await this.database.query<Omit<RecordRow, 'leaf'>>(CONTENTS, [
      large.map(({ record }) => record.index),
    ]);
    const contents = new Map(rows.map(({ idx, content }) => [idx, content]));
    for (const { record } of large) record.content = contentFrom(contents.get(record.index));
  }

  /** A record, whole, with its proof under the latest checkpoint. */
  async prove<Event extends LogEvent>({ id }: { id: string }): Promise<Appended<Event> | null> {
    const found = await this.proveAll<Event>({ ids: [id] });
    await this.withContent(found);
    return found[0] ?? null;
  }

  /** The append that took a reservation, with the proof that it was first answered with. */
  async holderOf<Event extends LogEvent>(
    key: string,
  ): Promise<{ fingerprint: string | null; appended: Appended<Event> } | null> {
    const rows = await this.database.query<RecordRow & Signed & { fingerprint: string | null }>(
      `SELECT idx, leaf, CASE WHEN idx = first_index THEN content END AS content, checkpoint,
         (SELECT handovers FROM log_head),
         replace(fingerprint::text, '-', '') AS fingerprint
       FROM reservations, LATERAL (
         SELECT * FROM records WHERE idx >= first_index AND idx < first_index + count ORDER BY idx
       ) held WHERE key = $1`,
      [key],
    );
    const [first] = rows;
    if (!first) return null;
    const withProof = await this.prover<Event>(first, [first.idx]);
    return { fingerprint: first.fingerprint, appended: withProof(rows) };
  }

  async leaves(start: number, end: number, limit = Infinity): Promise<string[]> {
    const rows = await this.database.query<{ leaf: string }>(
      'SELECT leaf FROM records WHERE idx >= $1 AND idx < $2 ORDER BY idx',
      [start, Math.min(end, start + limit)],
    );
    return rows.map(({ leaf }) => leaf);
  }

  async typesIn(start: number, end: number): Promise<string[]> {
    const rows = await this.database.query<{ type: string }>(
      'SELECT DISTINCT type FROM records WHERE idx >= $1 AND idx < $2',
      [start, end],
    );
    return rows.map(({ type }) => type);
  }

  async hashes(subtrees: Subtree[], via?: PoolClient): Promise<SubtreeHashes> {
    const found: SubtreeHashes = new Map();
    const missing = new Set<number>();
    for (const { lastLeaf } of subtrees) {
      if (found.has(lastLeaf)) continue;
      // A writer must see the database as it is, in case it has been restored under this process.
      const cached = via ? undefined : this.tallSubtrees.get(lastLeaf);
      if (cached) found.set(lastLeaf, splitHashes(cached));
      else missing.add(lastLeaf);
    }
    if (missing.size === 0) return found;
    for (const { idx, hashes } of await this.database.query<{ idx: number; hashes: Buffer }>(
      HASHES,
      [[...missing]],
      via,
    )) {
      found.set(idx, splitHashes(hashes));
      // Copied out of the shared slab that it was decoded into, which the cache would keep alive.
      if (hashes.length > CACHED_FROM_LEVEL * HASH_BYTES)
        this.tallSubtrees.set(idx, Buffer.alloc(hashes.length, hashes));
    }
    return found;
  }

  /** The tree of this size, able to give the hash of each of these ranges. */
  async tree(size: number, ranges: Range[]): Promise<Tree> {
    return new Tree(size, readerOf(await this.hashes(ranges.flatMap(subtreesOf))));
  }

  /** Reads what the proofs of these indexes need. Of the rows then given, the first is proved. */
  private async prover<Event extends LogEvent>(
    { checkpoint, handovers }: Signed,
    indexes: number[],
  ) {
    const { size } = parseCheckpoint(checkpoint);
    const tree = await this.tree(
      size,
      indexes.flatMap((index) => inclusionRanges(index, size)),
    );
    return (rows: RecordRow[]): Appended<Event> => {
      const records = rows.map(recordFrom);
      const record = records[0] as Recorded<Event>;
      const path = tree.inclusionProof(record.index);
      return { record, records, path, checkpoint, handovers, repeated: true };
    };
  }
}
