import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MAX_BATCH_EVENTS } from '#schemas';
import { MAX_WAITING, OVERLOADED, type WriteQueue } from './write-queue.js';

const BRACE = '{'.charCodeAt(0);

/** A guess that needs no parsing: each object within the outer one is a record. */
function recordsIn(body: Buffer): number {
  let count = 0;
  let at = body.indexOf(BRACE);
  while (count < MAX_BATCH_EVENTS && (at = body.indexOf(BRACE, at + 1)) >= 0) count++;
  return Math.max(1, count);
}

/**
 * Batches that the next commit has no room for wait here as bytes, and are parsed one a turn. So a
 * flood of them costs little to hold or refuse, and every other write goes ahead of it.
 */
export class BulkLane {
  private readonly inTurn = pLimit(1);
  private records = 0;
  private bytes = 0;

  constructor(private readonly writes: WriteQueue) {}

  /** Resolves when it is this body's turn to be parsed. */
  async wait(body: Buffer): Promise<void> {
    if (this.records === 0 && this.writes.hasRoom) return;
    if (this.records >= MAX_WAITING.records || this.bytes >= MAX_WAITING.contentLength)
      throw OVERLOADED;
    const records = recordsIn(body);
    this.records += records;
    this.bytes += body.length;
    await this.inTurn(() => nextTurn().then(() => this.writes.room()));
    this.records -= records;
    this.bytes -= body.length;
  }
}
