import type { DataSource } from 'typeorm';
import type { Address, Hex } from 'viem';
import type { Rpc } from '../rpc.js';
import { inBatches } from './lane.js';
import type { Pace } from './pace.js';
import type { Sender } from './sender.js';

/** Brings the ledger into line with a write's new fate. It is given the last word of its intent. */
type Correction = (key: string) => Promise<void>;

interface Block {
  number: number;
  hash: Hex;
}

/** Watches confirmed writes until they are final, and sees through again those that a reorg undid. */
export class Reorgs {
  private readonly corrections = new Map<string, Correction>();
  /** While this block stands, so do the ones in `standing`, which came before it. */
  private tip: Block | undefined;
  private standing = new Set<Hex>();
  private nextLookAt = 0;

  constructor(
    private readonly senders: Sender[],
    private readonly rpc: Rpc,
    private readonly dataSource: DataSource,
    private readonly pace: Pace,
  ) {}

  /** `action` is the first word of an intent, such as `settle`. */
  correctWith(action: string, correction: Correction): void {
    this.corrections.set(action, correction);
  }

  /** The writes that await `repair`. Call it often: it keeps to the network's pace. */
  async undone(limit: number): Promise<string[]> {
    if (Date.now() >= this.nextLookAt) {
      const isFirstLook = this.nextLookAt === 0;
      if (isFirstLook) for (const sender of this.senders) await this.noteLostNonces(sender);
      this.nextLookAt = Date.now() + this.pace.scanMs;
      await this.noteReplacedBlocks();
    }
    const rows = await this.dataSource.query<{ sender: Address; nonce: number }[]>(
      'SELECT sender, nonce FROM chain_transactions WHERE reorgs > 0 ORDER BY nonce LIMIT $1',
      [limit],
    );
    return rows.map(({ sender, nonce }) => `${sender}-${nonce}`);
  }

  /**
   * The keys of these actions' writes whose result a reorg could still change, or has changed
   * without the ledger knowing yet. Nothing that cannot be put right may be built on them.
   */
  async provisional(...actions: string[]): Promise<string[]> {
    if (!this.pace.awaitsFinality) return [];
    const rows = await this.dataSource.query<{ key: string }[]>(
      `SELECT DISTINCT substring(intent FROM '[^ ]+$') AS key FROM chain_transactions
       WHERE (status = 'pending' OR (status = 'succeeded' AND NOT final) OR reorgs > 0)
       AND split_part(intent, ' ', 1) = ANY($1)`,
      [actions],
    );
    return rows.map(({ key }) => key);
  }

  async repair(write: string): Promise<void> {
    const [address, nonce] = write.split('-');
    const [row] = await this.dataSource.query<{ intent: string; reorgs: number }[]>(
      'SELECT intent, reorgs FROM chain_transactions WHERE sender = $1 AND nonce = $2 AND reorgs > 0',
      [address, nonce],
    );
    if (!row) return;
    await this.senders.find((sender) => sender.address === address)?.resume(row.intent);
    const words = row.intent.split(' ');
    await this.corrections.get(String(words[0]))?.(String(words.at(-1)));
    // A further reorg since the row was read calls for a further repair.
    await this.dataSource.query(
      'UPDATE chain_transactions SET reorgs = 0 WHERE sender = $1 AND nonce = $2 AND reorgs = $3',
      [address, nonce, row.reorgs],
    );
  }

  /** A local chain that was put back from an older copy has lost even its final blocks. */
  private async noteLostNonces(sender: Sender): Promise<void> {
    await this.markUndone('sender = $1 AND nonce >= $2', [
      sender.address,
      await sender.nextNonce(),
    ]);
  }

  private async noteReplacedBlocks(): Promise<void> {
    const { rpc, dataSource } = this;
    const blocks = await dataSource.query<Block[]>(
      `SELECT DISTINCT block_number::float8 AS number, block_hash AS hash FROM chain_transactions
       WHERE status = 'succeeded' AND NOT final`,
    );
    if (blocks.length === 0) return;
    const [finalized, latest] = [await rpc.block('finalized'), await rpc.block('latest')];
    const tipStands = this.tip && (await rpc.blockHash(this.tip.number)) === this.tip.hash;
    const standing = new Set<Hex>();
    await inBatches(blocks, async ({ number, hash }) => {
      const stands =
        (tipStands && this.standing.has(hash)) || (await rpc.blockHash(number)) === hash;
      if (stands) standing.add(hash);
      else await this.markUndone('block_hash = $1 AND NOT final', [hash]);
    });
    [this.tip, this.standing] = [latest, standing];
    await dataSource.query(
      `UPDATE chain_transactions SET final = true
       WHERE status = 'succeeded' AND NOT final AND block_hash = ANY($1) AND block_number <= $2`,
      [[...standing], finalized?.number ?? -1],
    );
  }

  private async markUndone(condition: string, values: unknown[]): Promise<void> {
    await this.dataSource.query(
      `UPDATE chain_transactions SET status = 'pending', final = false, reorgs = reorgs + 1
       WHERE status = 'succeeded' AND ${condition}`,
      values,
    );
  }
}
