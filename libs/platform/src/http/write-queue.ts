import { unavailable } from '../problem.js';

export interface Size {
  records: number;
  contentLength: number;
}

/** The most that may wait in one place. Past either limit, a write is refused. */
export const MAX_WAITING: Size = { records: 20_000, contentLength: 128 * 1024 * 1024 };

/** The size of some writes together. */
export class Load implements Size {
  records = 0;
  contentLength = 0;

  add({ records, contentLength }: Size): void {
    this.records += records;
    this.contentLength += contentLength;
  }

  remove({ records, contentLength }: Size): void {
    this.records -= records;
    this.contentLength -= contentLength;
  }

  fills(limit: Size): boolean {
    return this.records >= limit.records || this.contentLength >= limit.contentLength;
  }
}

/** Made once: a stack trace would be the largest cost of a refusal. */
export const OVERLOADED = unavailable(
  'overloaded',
  'The ledger has more writes queued than it can take. Nothing was recorded.',
);

/** Where writes wait for their commit. The ledger provides it. */
export abstract class WriteQueue {
  /** Whether the next commit could take more. */
  abstract readonly hasRoom: boolean;
  /** Resolves at once if it could, and otherwise as that commit begins. */
  abstract room(): Promise<void>;
}
