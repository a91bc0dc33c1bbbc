import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { LogKeeper, LogStore } from '#ledger';
import { Database } from '#platform';
import { equalBytes, GrowingTree, HASH_BYTES, hashLeaf, parseCheckpoint } from '#proof';

const READ_AT_ONCE = 1000;
/** Anyone may ask, so a pass is reused until it has taken a tenth of the time since it began. */
const REST_FACTOR = 10;
const BREAKS = ['log_damaged', 'log_behind', 'log_went_back'];

export interface Rehashed {
  intact: boolean;
  size: number;
  at: string;
  /** The first record that no longer has its stored hash, if that shows where the log broke. */
  brokenId: string | null;
}

/** Whether the stored leaves still give the signed root. It is the server's word about itself. */
export class RehashLog extends Query<Rehashed> {}

@QueryHandler(RehashLog)
export class RehashLogHandler implements IQueryHandler<RehashLog> {
  private last: { pass: Promise<Rehashed>; reusedUntil: number } | undefined;

  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
  ) {}

  execute(): Promise<Rehashed> {
    const began = performance.now();
    if (this.last && began < this.last.reusedUntil) return this.last.pass;
    const last = (this.last = { pass: this.rehash(), reusedUntil: Infinity });
    last.pass.then(
      () => (last.reusedUntil = began + REST_FACTOR * (performance.now() - began)),
      () => (last.reusedUntil = 0),
    );
    return last.pass;
  }

  private async rehash(): Promise<Rehashed> {
    const trouble = await this.keeper.inspect();
    if (trouble && !BREAKS.includes(trouble.code)) throw trouble;
    const { size, root } = parseCheckpoint((await this.store.head()).checkpoint);
    const seen = { size, at: new Date().toISOString() };
    const tree = new GrowingTree();
    for (let start = 0; start < size; start += READ_AT_ONCE) {
      const rows = await this.database.query<{ id: string; leaf: string; hash: Buffer }>(
        `SELECT id, leaf, substr(hashes, 1, ${HASH_BYTES}) AS hash FROM records
         WHERE idx >= $1 AND idx < $2 ORDER BY idx`,
        [start, Math.min(size, start + READ_AT_ONCE)],
      );
      for (const { id, leaf, hash } of rows) {
        if (!equalBytes(hashLeaf(leaf), hash)) return { ...seen, intact: false, brokenId: id };
        tree.append(hash);
      }
      await yieldToRequests();
    }
    return { ...seen, intact: !trouble && equalBytes(tree.root(), root), brokenId: null };
  }
}
