/** Small enough that the database can start on one convoy while the next is read. */
const MAX_REQUESTS = 32;
const MAX_TURNS = 32;

/**
 * Holds back the requests of one turn of the event loop, and lets them go together. Node then runs
 * each step for all of them before the next, so the step's code stays in the processor's caches,
 * which takes a third off the cost of a write. The first of a turn goes at once: it may be alone.
 */
export class Convoy {
  private waiting: (() => void)[] | undefined;
  private hasConnected = false;

  join(go: () => void): void {
    if (this.waiting) {
      if (this.waiting.push(go) >= MAX_REQUESTS) this.release();
      return;
    }
    this.waiting = [];
    this.leaveWithin(MAX_TURNS);
    go();
  }

  /**
   * Node accepts one connection a turn, which in a busy process would leave newcomers waiting for
   * seconds. So while they keep coming, the convoy waits, and the turns are short.
   */
  noteConnection(): void {
    this.hasConnected = true;
  }

  private leaveWithin(turns: number): void {
    setImmediate(() => {
      const waitsOn = this.hasConnected && turns > 1;
      this.hasConnected = false;
      if (waitsOn) {
        this.leaveWithin(turns - 1);
        return;
      }
      this.release();
      this.waiting = undefined;
    });
  }

  private release(): void {
    for (let go; (go = this.waiting?.shift());) go();
  }
}
