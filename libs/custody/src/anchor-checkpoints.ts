import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Chain, ChainRejectedError } from '#chain';
import { LogKeeper, LogStore, Outbox, type Duty } from '#ledger';
import { CONFIG, Database, type Config } from '#platform';
import { parseCheckpoint, sha256Hex } from '#proof';

/** Publishes checkpoints on chain, where the operator cannot take them back. */
@Injectable()
export class AnchorCheckpoints implements Duty, OnApplicationBootstrap {
  readonly kind = 'anchor';

  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
    private readonly chain: Chain,
    @Inject(CONFIG) private readonly config: Config,
    outbox: Outbox,
  ) {
    if (config.anchorSeconds > 0) outbox.add(this);
    chain.reorgs.correctWith('anchor', (key) => this.correct(key));
  }

  /** The chain remembers what a database and its data folder may both have lost. */
  async onApplicationBootstrap(): Promise<void> {
    const anchored = await this.chain.newestAnchor(this.keeper.origin);
    if (anchored) await this.keeper.inspect(anchored);
  }

  /** One is owed once the oldest record that no anchor covers has waited its time. An idle log costs no gas. */
  async owed(): Promise<{ subject: string }[]> {
    const anchored = await this.anchoredSize();
    const [oldest] = await this.store.at([anchored]);
    const isDue = oldest && Date.now() - Date.parse(oldest.at) >= this.config.anchorSeconds * 1000;
    return isDue ? [{ subject: String(anchored) }] : [];
  }

  async run(after: string): Promise<void> {
    if ((await this.anchoredSize()) !== Number(after)) return;
    // The checkpoint is chosen once and stored, so that every retry sends the same one.
    await this.database.query(
      'INSERT INTO anchors (verifier_key, size, checkpoint) SELECT verifier_key, size, checkpoint FROM log_head ON CONFLICT DO NOTHING',
    );
    const [pending] = await this.database.query<{ checkpoint: string }>(
      'SELECT checkpoint FROM anchors WHERE tx_hash IS NULL',
    );
    if (pending) await this.anchor(pending.checkpoint);
  }

  /** Receipts name an anchor's transaction and block, and a reorg can change both. */
  private async correct(key: string): Promise<void> {
    const [row] = await this.database.query<{ checkpoint: string }>(
      `SELECT checkpoint FROM anchors WHERE sha256(convert_to(checkpoint, 'UTF8')) = decode($1, 'hex')
       ORDER BY verifier_key DESC, size DESC LIMIT 1`,
      [key],
    );
    if (!row) return;
    try {
      await this.anchor(row.checkpoint);
    } catch (error) {
      if (!(error instanceof ChainRejectedError)) throw error;
      // A later anchor got in first, and covers the same records.
      await this.database.query('DELETE FROM anchors WHERE checkpoint = $1', [row.checkpoint]);
    }
  }

  private async anchor(checkpoint: string): Promise<void> {
    const { txHash, blockNumber } = await this.chain.anchor(
      sha256Hex(checkpoint),
      parseCheckpoint(checkpoint),
    );
    await this.database.query(
      'UPDATE anchors SET tx_hash = $2, block_number = $3 WHERE checkpoint = $1',
      [checkpoint, txHash, blockNumber],
    );
  }

  private async anchoredSize(): Promise<number> {
    const [latest] = await this.database.query<{ size: number }>(
      `SELECT size FROM anchors WHERE verifier_key = (SELECT verifier_key FROM log_head) AND tx_hash IS NOT NULL
       ORDER BY size DESC LIMIT 1`,
    );
    return latest?.size ?? 0;
  }
}
