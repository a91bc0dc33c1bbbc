import type { PauseReason } from '#schemas';
import {
  askedPauseMs,
  FIRST_WINDOW,
  isDead,
  isSuccess,
  nextAttemptMs,
  nextWindow,
} from '../domain/retries.js';
import type { Result } from './post.js';

const GONE = 410;
const TOO_MANY_REQUESTS = 429;
/** One answer may hold back an endpoint's other deliveries for this long at most. */
const MAX_HOLD_MS = 60_000;
/** An endpoint that has given no answer this many times running is tried once a second. */
const SILENCES = 10;
const SILENCE_HOLD_MS = 1000;

export interface Attempt extends Result {
  index: number;
  attempt: number;
  startedMs: number;
  endedMs: number;
  succeeded: boolean;
  nextMs: number | null;
}

/** What a worker knows of an endpoint while it holds the endpoint's lease. */
export class Lane {
  /** The log indexes that are being sent, or whose attempts are not yet in the books. */
  readonly busy = new Set<number>();
  readonly finished: Attempt[] = [];
  readonly openedMs = Date.now();
  lastSentMs = Date.now();
  /** It sends no more, and gives up its lease once its attempts are in the books. */
  isClosing = false;
  pauseFor: PauseReason | undefined;
  private window = FIRST_WINDOW;
  private heldUntilMs = 0;
  /** Attempts in a row that failed, and that had no answer at all. */
  private failures = 0;
  private silences = 0;

  constructor(
    readonly id: string,
    public failingSinceMs: number | null,
    private readonly schedule: readonly number[],
  ) {}

  /** Since when it has been free to send and has not. */
  get idleSinceMs(): number {
    return Math.max(this.lastSentMs, this.heldUntilMs);
  }

  /** How many more requests it may open, if its share of the worker's is this. */
  room(share: number): number {
    if (this.isClosing || Date.now() < this.heldUntilMs) return 0;
    return Math.min(this.window, share) - this.busy.size;
  }

  settle(sent: Pick<Attempt, 'index' | 'attempt' | 'startedMs'>, answer: Result): void {
    const nowMs = Date.now();
    const succeeded = isSuccess(answer);
    const failure = { attempt: sent.attempt, answer, nowMs, random: Math.random() };
    const nextMs = succeeded ? null : nextAttemptMs(this.schedule, failure);
    this.finished.push({ ...sent, ...answer, endedMs: nowMs, succeeded, nextMs });
    this.window = nextWindow(this.window, answer);
    this.failingSinceMs = succeeded ? null : (this.failingSinceMs ?? nowMs);
    this.failures = succeeded ? 0 : this.failures + 1;
    this.silences = answer.status === null ? this.silences + 1 : 0;
    if (this.failingSinceMs === null) return;

    if (this.silences >= SILENCES) this.hold(SILENCE_HOLD_MS);
    if (answer.status === TOO_MANY_REQUESTS) this.hold(askedPauseMs(answer, nowMs));
    if (this.isClosing) return;
    const failing = {
      forMs: nowMs - this.failingSinceMs,
      times: Math.max(this.failures, sent.attempt),
    };
    if (answer.status === GONE) this.pauseFor = 'gone';
    else if (isDead(this.schedule, failing)) this.pauseFor = 'failing';
    this.isClosing = this.pauseFor !== undefined;
  }

  private hold(ms: number): void {
    this.heldUntilMs = Math.max(this.heldUntilMs, Date.now() + Math.min(ms, MAX_HOLD_MS));
  }
}
