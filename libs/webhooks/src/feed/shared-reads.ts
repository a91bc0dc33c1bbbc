import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import { entryFrom, LogStore, type Entry, type Proven } from '#ledger';
import { encodeEvent } from '#platform';
import type { LiveEvent } from '#schemas';
import { eventOf, Notices } from '../notices.js';
import { Pace } from '../pace.js';
import { Parties } from '../parties.js';

/** Pages end at multiples of this, so that readers who start apart soon share them. */
const PAGE_RECORDS = 1024;
/** How long content may be reused after it was read, and so how late an erasure can reach a stream. */
const FRESH_MS = 2000;
/** Roughly what a leaf and its proof take in memory, in all their forms. */
const NOTICE_BYTES = 8192;
/** Roughly what it takes to read and prove one record. */
const PROOF_MS = 0.05;

/** Each part is read when it is first asked for, so a page that nobody wants costs only its types. */
export interface LogPage {
  end: number;
  types(): Promise<string[]>;
  entries(): Promise<Entry[]>;
  concerning(agentId: string): Promise<Entry[]>;
}

/** Reads once, and again only after a failure. */
function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () =>
    (value ??= read().catch((error: unknown) => {
      value = undefined;
      throw error;
    }));
}

/** One record as it is told, encoded once however many streams carry it. */
export class Telling {
  private bytes: Buffer | undefined;

  constructor(readonly event: LiveEvent) {}

  get frame(): Buffer {
    return (this.bytes ??= encodeEvent({ id: this.event.data.index, data: this.event }));
  }
}

/** The last few batches, by their first record. */
const joined = new LRUCache<Telling, { batch: Telling[]; bytes: Buffer }>({ max: 16 });

/** Readers who keep pace are sent the same bytes: a copy for each would keep the garbage collector busy. */
export function framesOf(batch: Telling[]): Buffer {
  const [first] = batch;
  const known = first && joined.get(first);
  if (known?.batch.length === batch.length && known.batch.every((told, i) => told === batch[i]))
    return known.bytes;
  const bytes = Buffer.concat(batch.map(({ frame }) => frame));
  if (first) joined.set(first, { batch, bytes });
  return bytes;
}

export class Notice {
  private whole: Telling | undefined;
  private bare: Telling | undefined;

  constructor(
    readonly proven: Proven,
    readonly readAt: number,
  ) {}

  told(withContent: boolean): Telling {
    return withContent
      ? (this.whole ??= new Telling(eventOf(this.proven, true)))
      : (this.bare ??= new Telling(eventOf(this.proven, false)));
  }
}

/** What all of a process's streams read, each part once, in a fixed amount of memory. */
@Injectable()
export class SharedReads {
  private readonly pages = new LRUCache<number, LogPage>({ max: 32 });
  private readonly recent = new LRUCache<number, Notice>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ proven }) =>
      NOTICE_BYTES + (proven.record.content ? 2 * proven.contentBytes : 0),
  });
  private readonly loader = new DataLoader<number, Notice>((indexes) => this.read(indexes), {
    maxBatchSize: 256,
    cache: false,
  });
  private readonly reading = new Map<number, Promise<Notice>>();

  constructor(
    private readonly store: LogStore,
    private readonly notices: Notices,
    private readonly parties: Parties,
    private readonly pace: Pace,
  ) {}

  /** The leaves from `start` on: at least one, and none past the log's `size`. */
  page(start: number, size: number): LogPage {
    let page = this.pages.get(start);
    if (!page) {
      page = this.pageOf(start, Math.min(size, start - (start % PAGE_RECORDS) + PAGE_RECORDS));
      this.pages.set(start, page);
    }
    return page;
  }

  /** Nothing read before `notBefore` is reused, so a stream opened after an erasure cannot see past it. */
  async noticesOf(entries: Entry[], notBefore: number): Promise<Notice[]> {
    const oldest = Math.max(notBefore, performance.now() - FRESH_MS);
    const found = entries.map(({ index }) => {
      const known = this.recent.get(index);
      return known && known.readAt >= oldest ? known : this.load(index);
    });
    const notices: Notice[] = [];
    // One wait at a time: a thousand readers, each waiting for all its records, would fill the heap.
    for (const one of found) {
      let notice = one instanceof Notice ? one : await one;
      while (notice.readAt < oldest) notice = await this.load(notice.proven.record.index);
      notices.push(notice);
    }
    return notices;
  }

  clear(): void {
    this.pages.clear();
    this.recent.clear();
  }

  private pageOf(start: number, end: number): LogPage {
    const entries = once(async () => {
      const leaves = await this.store.leaves(start, end);
      await this.pace.turn();
      return leaves.map((leaf) => entryFrom(leaf));
    });
    const groups = once(async () => this.parties.group(await entries()));
    return {
      end,
      types: once(() => this.store.typesIn(start, end)),
      entries,
      concerning: async (agentId) => (await groups()).get(agentId) ?? [],
    };
  }

  /** Those who wait for one record share one promise. Keeping it is the bounded cache's job. */
  private load(index: number): Promise<Notice> {
    const known = this.reading.get(index);
    if (known) return known;
    const notice = this.loader.load(index);
    const forget = () => this.reading.delete(index);
    this.reading.set(index, notice);
    void notice.then(forget, forget);
    return notice;
  }

  private async read(indexes: readonly number[]): Promise<(Notice | Error)[]> {
    await this.pace.turn(indexes.length * PROOF_MS);
    const readAt = performance.now();
    const found = new Map<number, Notice>();
    for (const proven of await this.notices.at(indexes)) {
      const notice = new Notice(proven, readAt);
      found.set(proven.record.index, notice);
      this.recent.set(proven.record.index, notice);
    }
    return indexes.map((index) => found.get(index) ?? new Error(`record ${index} is missing`));
  }
}
