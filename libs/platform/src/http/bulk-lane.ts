import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MAX_BATCH_EVENTS } from '#schemas';
import { Load, MAX_WAITING, OVERLOADED, type WriteQueue } from './write-queue.js';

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
  private readonly waiting = new Load();

  constructor(private readonly writes: WriteQueue) {}

  /** Resolves when it is this body's turn to be parsed. */
  async wait(body: Buffer): Promise<void> {
    if (this.waiting.records === 0 && this.writes.hasRoom) return;
    if (this.waiting.fills(MAX_WAITING)) throw OVERLOADED;
    const size = { records: recordsIn(body), contentLength: body.length };
    this.waiting.add(size);
    await this.inTurn(() => nextTurn().then(() => this.writes.room()));
    this.waiting.remove(size);
  }
}
