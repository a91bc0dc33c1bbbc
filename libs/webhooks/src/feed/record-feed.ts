import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Logger } from 'pino';
import { ContentAccess, Ledger, LogStore } from '#ledger';
import {
  ApiKeys,
  CONFIG,
  fieldProblem,
  LOGGER,
  networkOf,
  Problem,
  repeatEvery,
  STOPPING,
  unavailable,
  type Config,
  type Repeating,
} from '#platform';
import { Pace } from '../pace.js';
import { assertKnownTypes } from '../record-types.js';
import { revocableKeyOf } from '../revocable-key.js';
import { SharedReads } from './shared-reads.js';
import { Subscription, type FollowOptions, type Source } from './subscription.js';

const MAX_SUBSCRIPTIONS = 10_000;
/** How soon another node's records are noticed. This node's own wake the feed. */
const POLL_MS = 100;
/** Waking a reader costs a little even if nothing is for it, so many readers are woken less often. */
const GAP_MS_PER_SUBSCRIPTION = 0.1;
const MIN_GAP_MS = 10;

const holderOf = ({ caller, ip }: FollowOptions) =>
  'keyId' in caller ? caller.keyId : networkOf(ip);

/** The log as it grows, for any number of readers. With none, it does nothing at all. */
@Injectable()
export class RecordFeed implements OnModuleDestroy {
  private readonly subscriptions = new Set<Subscription>();
  /** How many each key, or address without one, has open. */
  private readonly held = new Map<string, number>();
  private readonly source: Source;
  private size = 0;
  private watcher: Repeating | undefined;
  private readonly wake = () => this.watcher?.wake();

  constructor(
    private readonly ledger: Ledger,
    private readonly store: LogStore,
    private readonly keys: ApiKeys,
    private readonly reads: SharedReads,
    access: ContentAccess,
    pace: Pace,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {
    this.source = { reads, access, pace, size: () => this.size, leave: (one) => this.leave(one) };
    stopping.addEventListener('abort', () => this.onModuleDestroy());
  }

  /**
   * Records in log order with their receipts, as this caller may read them. It ends on `return` or
   * at shutdown, and throws a `Problem` once the caller's key is revoked.
   *
   * @example
   * for await (const event of await feed.follow({ caller, ip, types: ['purchase.*'] })) show(event);
   */
  async follow(options: FollowOptions, fromField = 'from'): Promise<Subscription> {
    assertKnownTypes(options.types);
    const { size } = await this.store.head();
    const { from = size } = options;
    if (from > size)
      throw fieldProblem(400, 'invalid_field', fromField, `is past the log's ${size} records`);
    if (this.stopping.aborted) throw unavailable('stopping', 'This server is shutting down.');
    if (this.subscriptions.size >= MAX_SUBSCRIPTIONS) {
      const detail = `This server has reached its limit of ${MAX_SUBSCRIPTIONS} open streams.`;
      throw unavailable('too_many_streams', detail);
    }
    this.hold(options);
    if (!this.watcher) {
      this.watcher = repeatEvery(POLL_MS, this.logger.child({ task: 'feed' }), () => this.look());
      this.ledger.commits.on('commit', this.wake);
    }
    const subscription = new Subscription(this.source, options, from);
    this.subscriptions.add(subscription);
    this.wake();
    return subscription;
  }

  onModuleDestroy(): void {
    for (const subscription of this.subscriptions) subscription.close();
  }

  /** A stream is a request that does not end, so the rate limit also caps how many may be open. */
  private hold(options: FollowOptions): void {
    const { rateLimit } = this.config;
    const open = this.held.get(holderOf(options)) ?? 0;
    if (rateLimit > 0 && options.caller.role !== 'admin' && open >= rateLimit) {
      const detail = `The limit of ${rateLimit} open streams for one key or address is used up.`;
      throw new Problem(429, 'too_many_streams', detail, { headers: { 'retry-after': '10' } });
    }
    this.held.set(holderOf(options), open + 1);
  }

  private leave(subscription: Subscription): void {
    if (!this.subscriptions.delete(subscription)) return;
    const holder = holderOf(subscription.options);
    const left = (this.held.get(holder) ?? 1) - 1;
    if (left > 0) this.held.set(holder, left);
    else this.held.delete(holder);

    if (this.subscriptions.size > 0) return;
    this.ledger.commits.off('commit', this.wake);
    void this.watcher?.stop();
    this.watcher = undefined;
    this.reads.clear();
  }

  // Keys are checked after the size is read, so no record newer than a revocation reaches its key.
  private async look(): Promise<void> {
    const { size } = await this.store.head();
    const keyOf = ({ options }: Subscription) => revocableKeyOf(options.caller);
    const keyIds = [...new Set([...this.subscriptions].flatMap((one) => keyOf(one) ?? []))];
    const ended = new Set<string | null>(
      keyIds.length > 0 ? await this.keys.endedAmong(keyIds) : [],
    );
    const hasGrown = size > this.size;
    if (hasGrown) this.size = size;
    for (const subscription of this.subscriptions) {
      if (ended.has(keyOf(subscription)))
        subscription.close(
          new Problem(401, 'invalid_key', 'The API key has been revoked or has expired.'),
        );
      else if (hasGrown) subscription.wake();
    }
    await sleep(MIN_GAP_MS + this.subscriptions.size * GAP_MS_PER_SUBSCRIPTION, 0, { ref: false });
  }
}
