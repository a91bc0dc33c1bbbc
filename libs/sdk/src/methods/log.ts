import type * as api from '#schemas';
import { followEvents, openEvent, type EventFilter, type EventOptions } from '../events.js';
import { readCheckpoint, type SignedCheckpoint } from '../log.js';
import { path, type CallOptions, type List } from '../transport.js';
import type { Proven } from '../verifier.js';
import type { Filter } from './base.js';
import { Client } from './base.js';

/** The log: receipts, checkpoints and live events. */
export abstract class LogMethods extends Client {
  /** The key that is pinned. */
  async verifierKey(): Promise<string> {
    return (await this.session.pins()).verifierKey;
  }

  health(options?: CallOptions): Promise<api.Health> {
    return this.http.data('/health', options);
  }

  liveness(options?: CallOptions): Promise<{ live: boolean }> {
    return this.http.data('/health/live', options);
  }

  log(options?: CallOptions): Promise<api.LogInfo> {
    return this.http.data('/v1/log', options);
  }

  /** With `since`, the note of an earlier checkpoint, it also proves that the log has only grown. */
  checkpoint(options: CallOptions & { since?: string } = {}): Promise<SignedCheckpoint> {
    return readCheckpoint(this.session, options);
  }

  /** The bare proof, for a verifier of your own. `checkpoint({since})` verifies one. */
  consistencyProof(
    query: api.ConsistencyQuery,
    options?: CallOptions,
  ): Promise<api.ConsistencyProof> {
    return this.http.data('/v1/log/consistency', { ...options, query });
  }

  /** By its id or its leaf hash. */
  async receipt(reference: string, options?: CallOptions): Promise<api.Receipt> {
    return (await this.record(reference, options)).receipt;
  }

  /** What a receipt records, typed by its `type`. */
  record(reference: string, options?: CallOptions): Promise<Proven> {
    return this.session.record(reference, options);
  }

  /** Opens a receipt that came by another way, such as a file. With a pinned key it needs no server. */
  verify(receipt: unknown): Promise<Proven> {
    return this.session.open(receipt);
  }

  /** The receipt is verified. Its anchor is not: that takes a chain node. */
  async anchoredReceipt(reference: string, options?: CallOptions): Promise<api.AnchoredReceipt> {
    const route = path`/v1/receipts/${reference}/anchored`;
    const receipt = await this.http.data<api.AnchoredReceipt>(route, options);
    await this.session.open(receipt, reference);
    return receipt;
  }

  records(filter?: Filter<api.RecordsQuery>, options?: CallOptions): List<api.RecordSummary> {
    return this.http.list('/v1/records', filter, options);
  }

  checkpoints(
    filter?: Filter<api.CheckpointsQuery>,
    options?: CallOptions,
  ): List<api.ListedCheckpoint> {
    return this.http.list('/v1/checkpoints', filter, options);
  }

  search(q: string, options?: CallOptions): Promise<api.SearchHit[]> {
    return this.http.data('/v1/search', { ...options, query: { q } });
  }

  stats(query?: Filter<api.StatsQuery>, options?: CallOptions): Promise<api.Stats> {
    return this.http.data('/v1/stats', { ...options, query });
  }

  /** Opens the body of a webhook, which must agree with the receipt in it. */
  verifyEvent(event: unknown): Promise<Proven> {
    return openEvent(this.session, event);
  }

  /**
   * Records as they are written, each verified. It reconnects where it left off.
   *
   * @example
   * for await (const record of ledger.events({ types: ['purchase.escrowed'] })) work(record);
   */
  events(filter: EventFilter = {}, options: EventOptions = {}): AsyncGenerator<Proven> {
    return followEvents(this.session, filter, options);
  }

  eventTypes(options?: CallOptions): Promise<api.EventType[]> {
    return this.http.data('/v1/event-types', options);
  }
}
