import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';

/** How long one slice of turns should keep the event loop. */
const SLICE_MS = 4;
/** In a busy process, readers rest this many times as long as they ran. */
const REST_RATIO = 16;
/** A process counts as fully busy when other work fills this much of a rest. */
const BUSY = 0.6;
const MAX_REST_MS = 500;
const MAX_TURNS_PER_SLICE = 256;

/**
 * Shares the event loop between those who follow the log and those who write it. Followers take
 * turns. They may use all the time that is spare, and a small fixed part of it when none is.
 */
@Injectable()
export class Pace {
  private readonly waiting: { go: () => void; laterMs: number }[] = [];
  private isRunning = false;
  private turnsPerSlice = 8;
  /** How busy other work kept the process in the last rests, from 0 to 1. */
  private load = 0;

  /**
   * What the caller does next, up to its next wait for I/O, is counted as its turn.
   *
   * @param laterMs An estimate of the work that the turn leads to after that.
   */
  turn(laterMs = 0): Promise<void> {
    return new Promise((go) => {
      this.waiting.push({ go, laterMs });
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    for (let ranMs = 0; this.waiting.length > 0;) {
      ranMs += await this.slice();
      if (ranMs < SLICE_MS / 2 && this.waiting.length > 0) continue;
      const before = performance.eventLoopUtilization();
      await sleep(Math.min(ranMs * REST_RATIO * this.load ** 3, MAX_REST_MS));
      const { utilization } = performance.eventLoopUtilization(before);
      this.load = (this.load + Math.min(1, utilization / BUSY)) / 2;
      ranMs = 0;
    }
    this.isRunning = false;
  }

  // Node runs every pending promise job and socket write between two immediates, and no other I/O.
  private slice(): Promise<number> {
    return new Promise((resolve) => {
      let startedAt = 0;
      let cpuBefore: NodeJS.CpuUsage | undefined;
      let turns = 0;
      let laterMs = 0;
      setImmediate(() => {
        startedAt = performance.now();
        cpuBefore = process.cpuUsage();
        for (let next; turns < this.turnsPerSlice && laterMs < SLICE_MS; turns++) {
          if (!(next = this.waiting.shift())) break;
          laterMs += next.laterMs;
          next.go();
        }
      });
      setImmediate(() => {
        const ranMs = performance.now() - startedAt + laterMs;
        // Sized by CPU time: on a crowded machine, the clock would shrink slices to a single turn.
        const { user, system } = process.cpuUsage(cpuBefore);
        const workMs = Math.min(ranMs, (user + system) / 1000 + laterMs);
        const fitting = Math.ceil((turns * SLICE_MS) / workMs);
        this.turnsPerSlice = Math.min(fitting, 2 * this.turnsPerSlice, MAX_TURNS_PER_SLICE);
        resolve(ranMs);
      });
    });
  }
}
