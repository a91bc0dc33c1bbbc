import { Load, MAX_WAITING, OVERLOADED, type Size, type WriteQueue } from '#platform';
import type { Appended } from '../record.js';
import type { AppendRequest, Conflict } from './extend-log.js';

const MIB = 1024 * 1024;
const PER_COMMIT: Size = { records: 1000, contentLength: 8 * MIB };

/** With this much queued, a commit waits neither for the rest of a burst nor for the one before it. */
const HEAD_START = { requests: 32, records: 64 };

interface Waiting extends AppendRequest {
  size: Size;
  resolve(appended: Appended): void;
  reject(error: unknown): void;
}

interface Options {
  /** Lets two commits be under way, so that the database need not wait while the next is worked out. */
  overlaps?: boolean;
  capacity?: Size;
}

/** Each commit takes what queued during the one before, so there is no timer to wait for. */
export class GroupCommit implements WriteQueue {
  private readonly queue: Waiting[] = [];
  private readonly queued = new Load();
  private readonly wantingRoom: (() => void)[] = [];
  private draining: Promise<void> | undefined;
  private begin: (() => void) | undefined;

  constructor(
    private readonly commit: (requests: AppendRequest[]) => Promise<(Appended | Conflict)[]>,
    private readonly options: Options = {},
  ) {}

  get hasRoom(): boolean {
    return !this.queued.fills(PER_COMMIT);
  }

  async room(): Promise<void> {
    if (!this.hasRoom) await new Promise<void>((resolve) => this.wantingRoom.push(resolve));
  }

  /** The request is built only once there is room for it, so that shedding load costs little. */
  submit(build: () => AppendRequest): Promise<Appended> {
    return new Promise((resolve, reject) => {
      if (this.queued.fills(this.options.capacity ?? MAX_WAITING)) throw OVERLOADED;
      const { records, reservations } = build();
      const contentLength = records.reduce((sum, { contentText }) => sum + contentText.length, 0);
      const size = { records: records.length, contentLength };
      this.queue.push({ records, reservations, size, resolve, reject });
      this.queued.add(size);
      this.draining ??= this.drain();
      if (this.hasHeadStart) this.begin?.();
    });
  }

  /** Resolves once nothing is queued or being committed. */
  async idle(): Promise<void> {
    await this.draining;
  }

  private get hasHeadStart(): boolean {
    return this.queue.length >= HEAD_START.requests || this.queued.records >= HEAD_START.records;
  }

  private async drain(): Promise<void> {
    // Requests that arrived together are read in this pass of the event loop, and join this commit.
    await new Promise<void>((begin) => setImmediate((this.begin = begin)));
    let earlier: Promise<void> | undefined;
    while (this.queue.length > 0) {
      const latest = this.answer(this.takeGroup());
      await (this.options.overlaps ? earlier : latest);
      if (!this.hasHeadStart)
        await new Promise<void>((begin) => void latest.then((this.begin = begin)));
      earlier = latest;
    }
    this.draining = undefined;
  }

  private async answer(group: Waiting[]): Promise<void> {
    try {
      const outcomes = await this.commit(group);
      outcomes.forEach((outcome, i) =>
        outcome instanceof Error ? group[i]?.reject(outcome) : group[i]?.resolve(outcome),
      );
    } catch (error) {
      for (const request of group) request.reject(error);
    }
  }

  private takeGroup(): Waiting[] {
    const taken = new Load();
    let count = 0;
    for (const { size } of this.queue) {
      taken.add(size);
      count++;
      if (taken.fills(PER_COMMIT)) break;
    }
    this.queued.remove(taken);
    for (const resolve of this.wantingRoom.splice(0)) resolve();
    return this.queue.splice(0, count);
  }
}
