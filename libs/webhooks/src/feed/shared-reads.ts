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

export interface LogPage {
  end: number;
  entries: Entry[];
  types: string[];
  concerning(agentId: string): Promise<Entry[]>;
}

/** One record as it is told, encoded once however many streams carry it. */
export class Telling {
  private bytes: Buffer | undefined;

  constructor(readonly event: LiveEvent) {}

  get frame(): Buffer {
    return (this.bytes ??= encodeEvent({ id: this.event.data.index, data: this.event }));
  }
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
  private readonly pages = new LRUCache<number, Promise<LogPage>>({ max: 32 });
  private readonly recent = new LRUCache<number, Notice>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ proven }) =>
      NOTICE_BYTES + (proven.record.content ? 2 * proven.contentBytes : 0),
  });
  private readonly loader = new DataLoader<number, Notice>((indexes) => this.read(indexes), {
    maxBatchSize: 256,
  });

  constructor(
    private readonly store: LogStore,
    private readonly notices: Notices,
    private readonly parties: Parties,
    private readonly pace: Pace,
  ) {}

  /** The leaves from `start` on: at least one, and none past the log's `size`. */
  page(start: number, size: number): Promise<LogPage> {
    let page = this.pages.get(start);
    if (!page) {
      page = this.readPage(start, Math.min(size, start - (start % PAGE_RECORDS) + PAGE_RECORDS));
      this.pages.set(start, page);
      page.catch(() => this.pages.delete(start));
    }
    return page;
  }

  /** Nothing read before `notBefore` is reused, so a stream opened after an erasure cannot see past it. */
  async noticesOf(entries: Entry[], notBefore: number): Promise<Notice[]> {
    const oldest = Math.max(notBefore, performance.now() - FRESH_MS);
    const known = entries.map(({ index }) => this.recent.get(index));
    if (known.every((notice): notice is Notice => (notice?.readAt ?? -1) >= oldest)) return known;
    return Promise.all(
      entries.map(async ({ index }, i) => {
        let notice = known[i];
        while (!notice || notice.readAt < oldest) notice = await this.loader.load(index);
        return notice;
      }),
    );
  }

  clear(): void {
    this.pages.clear();
    this.recent.clear();
  }

  private async readPage(start: number, end: number): Promise<LogPage> {
    const leaves = await this.store.leaves(start, end);
    await this.pace.turn();
    const entries = leaves.map((leaf) => entryFrom(leaf));
    let groups: Promise<Map<string, Entry[]>> | undefined;
    const group = () =>
      this.parties.group(entries).catch((error: unknown) => {
        groups = undefined;
        throw error;
      });
    return {
      end,
      entries,
      types: [...new Set(entries.map(({ type }) => type))],
      concerning: async (agentId) => (await (groups ??= group())).get(agentId) ?? [],
    };
  }

  private async read(indexes: readonly number[]): Promise<(Notice | Error)[]> {
    try {
      await this.pace.turn(indexes.length * PROOF_MS);
      const readAt = performance.now();
      const found = new Map<number, Notice>();
      for (const proven of await this.notices.at(indexes)) {
        const notice = new Notice(proven, readAt);
        found.set(proven.record.index, notice);
        this.recent.set(proven.record.index, notice);
      }
      return indexes.map((index) => found.get(index) ?? new Error(`record ${index} is missing`));
    } finally {
      // The loader joins those who wait for one record. Keeping it is the bounded cache's job.
      for (const index of indexes) this.loader.clear(index);
    }
  }
}
