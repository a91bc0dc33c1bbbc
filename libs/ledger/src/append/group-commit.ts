import { MAX_WAITING, OVERLOADED, type WriteQueue } from '#platform';
import type { Appended } from '../record.js';
import type { AppendRequest, Conflict } from './extend-log.js';

export interface Capacity {
  records: number;
  contentLength: number;
}

const MIB = 1024 * 1024;
const PER_COMMIT: Capacity = { records: 1000, contentLength: 8 * MIB };

/** With this much queued, the database starts on it while the rest of a burst is still being read. */
const HEAD_START = { requests: 32, records: 400 };

interface Waiting extends AppendRequest {
  load: Capacity;
  resolve(appended: Appended): void;
  reject(error: unknown): void;
}

const isFull = (load: Capacity, limit: Capacity) =>
  load.records >= limit.records || load.contentLength >= limit.contentLength;

function add(total: Capacity, load: Capacity, times: 1 | -1): void {
  total.records += times * load.records;
  total.contentLength += times * load.contentLength;
}

/** Each commit takes what queued during the one before, so there is no timer to wait for. */
export class GroupCommit implements WriteQueue {
  private readonly queue: Waiting[] = [];
  private readonly queued: Capacity = { records: 0, contentLength: 0 };
  private readonly wantingRoom: (() => void)[] = [];
  private draining: Promise<void> | undefined;
  private begin: (() => void) | undefined;

  constructor(
    private readonly commit: (requests: AppendRequest[]) => Promise<(Appended | Conflict)[]>,
    private readonly capacity: Capacity = MAX_WAITING,
  ) {}

  get hasRoom(): boolean {
    return !isFull(this.queued, PER_COMMIT);
  }

  async room(): Promise<void> {
    if (!this.hasRoom) await new Promise<void>((resolve) => this.wantingRoom.push(resolve));
  }

  /** The request is built only once there is room for it, so that shedding load costs little. */
  submit(build: () => AppendRequest): Promise<Appended> {
    return new Promise((resolve, reject) => {
      if (isFull(this.queued, this.capacity)) throw OVERLOADED;
      const { records, reservations } = build();
      const contentLength = records.reduce((sum, { contentText }) => sum + contentText.length, 0);
      const load = { records: records.length, contentLength };
      this.queue.push({ records, reservations, load, resolve, reject });
      add(this.queued, load, 1);
      this.draining ??= this.drain();
      if (this.queue.length >= HEAD_START.requests || this.queued.records >= HEAD_START.records)
        this.begin?.();
    });
  }

  /** Resolves once nothing is queued or being committed. */
  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    // Requests that arrived together are read in this pass of the event loop, and join this commit.
    await new Promise<void>((begin) => setImmediate((this.begin = begin)));
    this.begin = undefined;
    while (this.queue.length > 0) {
      const group = this.takeGroup();
      try {
        const outcomes = await this.commit(group);
        outcomes.forEach((outcome, i) =>
          outcome instanceof Error ? group[i]?.reject(outcome) : group[i]?.resolve(outcome),
        );
      } catch (error) {
        for (const request of group) request.reject(error);
      }
    }
    this.draining = undefined;
  }

  private takeGroup(): Waiting[] {
    const taken: Capacity = { records: 0, contentLength: 0 };
    let count = 0;
    for (const { load } of this.queue) {
      add(taken, load, 1);
      count++;
      if (isFull(taken, PER_COMMIT)) break;
    }
    add(this.queued, taken, -1);
    for (const resolve of this.wantingRoom.splice(0)) resolve();
    return this.queue.splice(0, count);
  }
}
