import type { ContentAccess, Entry } from '#ledger';
import { isOperator, type Caller, type Problem } from '#platform';
import { isOfTypes, type LiveEvent } from '#schemas';
import type { Pace } from '../pace.js';
import type { Notice, SharedReads, Telling } from './shared-reads.js';

/** What one stream takes in a turn, which is also the most that a stalled one holds. */
const BATCH_RECORDS = 64;
const BATCH_BYTES = 128 * 1024;
/** One that has fallen behind looks further, since a write costs more than an event in it. */
const BATCH_PAGES = 5;

export interface FollowOptions {
  caller: Caller;
  /** By which the streams of a caller with no key are counted. */
  ip: string;
  /** The first log index to give. By default, the next to be written. */
  from?: number;
  /** Record types, or families such as `purchase.*`. By default, all. */
  types?: readonly string[];
  /** Only the records that concern this agent. */
  agentId?: string;
}

export interface Source {
  reads: SharedReads;
  access: ContentAccess;
  pace: Pace;
  size(): number;
  leave(subscription: Subscription): void;
}

/** One reader's place in the log. Nothing is queued for it: it reads on when it is asked to. */
export class Subscription implements AsyncIterableIterator<LiveEvent> {
  /** Every record before this index has been given or passed over. */
  position: number;
  /** Where the page that holds the position starts, or the one before it. */
  private pageStart: number;
  private readonly openedAt = performance.now();
  private ending: { problem?: Problem } | undefined;
  private resume: (() => void) | undefined;
  private unread: Telling[] = [];

  constructor(
    private readonly source: Source,
    readonly options: FollowOptions,
    start: number,
  ) {
    this.position = this.pageStart = start;
  }

  /** The next records, as soon as there are any, or null at the end. */
  async nextBatch(): Promise<Telling[] | null> {
    while (!this.ending) {
      if (this.position >= this.source.size()) {
        await new Promise<void>((resolve) => (this.resume = resolve));
        continue;
      }
      const batch = await this.readOn();
      if (batch.length > 0) return batch;
    }
    if (this.ending.problem) throw this.ending.problem;
    return null;
  }

  wake(): void {
    this.resume?.();
  }

  /** Whoever is reading is thrown the problem, if there is one. */
  close(problem?: Problem): void {
    this.ending ??= { problem };
    this.unread = [];
    this.source.leave(this);
    this.wake();
  }

  async next(): Promise<IteratorResult<LiveEvent, undefined>> {
    try {
      if (this.unread.length === 0) this.unread = (await this.nextBatch()) ?? [];
    } catch (error) {
      this.close();
      throw error;
    }
    const told = this.unread.shift();
    return told ? { value: told.event } : { done: true, value: undefined };
  }

  /** Unlike a generator's, it takes effect while `next` is waiting. */
  return(): Promise<IteratorResult<LiveEvent, undefined>> {
    this.close();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  private async readOn(): Promise<Telling[]> {
    const { reads, pace } = this.source;
    // Choosing records takes a turn, and so does sending them.
    await pace.turn();
    const { wanted, end } = await this.select();
    const batch: Telling[] = [];
    if (wanted.length > 0) {
      const notices = await reads.noticesOf(wanted, this.openedAt);
      const readable = await this.readable(notices);
      await pace.turn();
      if (this.ending) return [];
      let bytes = 0;
      for (const [i, notice] of notices.entries()) {
        const told = notice.told(readable?.[i] ?? true);
        batch.push(told);
        bytes += told.frame.length;
        if (bytes > BATCH_BYTES) break;
      }
    }
    this.position = wanted[batch.length]?.index ?? Math.max(end, this.position);
    return batch;
  }

  /** The next entries that pass the filters, and the index up to which there are no others. */
  private async select(): Promise<{ wanted: Entry[]; end: number }> {
    const { types, agentId } = this.options;
    const size = this.source.size();
    const wanted: Entry[] = [];
    let end = this.pageStart;
    for (let pages = 0; pages < BATCH_PAGES && end < size; pages++) {
      const start = end;
      const page = this.source.reads.page(start, size);
      if (start <= this.position) this.pageStart = start;
      end = page.end;
      if (end <= this.position) continue;
      const taken = types && (await page.types()).filter((type) => isOfTypes(types, type));
      if (taken?.length === 0) continue;
      for (const entry of await (agentId ? page.concerning(agentId) : page.entries())) {
        if (entry.index < this.position || taken?.includes(entry.type) === false) continue;
        if (wanted.length === BATCH_RECORDS) return { wanted, end: entry.index };
        wanted.push(entry);
      }
    }
    return { wanted, end };
  }

  /** Undefined for the operator, who reads everything. */
  private async readable(notices: Notice[]): Promise<boolean[] | undefined> {
    const { caller } = this.options;
    if (isOperator(caller)) return undefined;
    return Promise.all(
      notices.map(({ proven }) => this.source.access.mayRead(caller, proven.record)),
    );
  }
}
