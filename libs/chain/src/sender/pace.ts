import type { Network } from '../network.js';
import type { Tip } from '../rpc.js';

/** How long and how often to wait on a network. */
export interface Pace {
  /** Blocks, counting its own, after which a transaction is confirmed. */
  depth: number;
  /** False where blocks are mined only on demand, so that the last ones may never become final. */
  awaitsFinality: boolean;
  /**
   * An idle local chain's latest block may be days old. Base's is 2 s old, whereas its nodes'
   * pending block may be missing, dated ahead, or stuck minutes behind.
   */
  tip: Tip;
  pollMs: number;
  resendMs: number;
  bumpAfterMs: number;
  /** After this a write stops waiting and reports an unknown outcome. */
  timeoutMs: number;
  /** The pause between looks for reorgs and for other people's transactions. */
  scanMs: number;
}

export const PACES: Record<Network, Pace> = {
  local: {
    depth: 1,
    awaitsFinality: false,
    tip: 'pending',
    pollMs: 100,
    resendMs: 1000,
    bumpAfterMs: 5000,
    timeoutMs: 30_000,
    scanMs: 1000,
  },
  'base-sepolia': {
    depth: 3,
    awaitsFinality: true,
    tip: 'latest',
    pollMs: 500,
    resendMs: 5000,
    bumpAfterMs: 15_000,
    timeoutMs: 60_000,
    scanMs: 5000,
  },
};
