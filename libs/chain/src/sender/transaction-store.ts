import type { DataSource, EntityManager } from 'typeorm';
import type { Address, Hex } from 'viem';
import { keccak256, stringToHex } from 'viem/utils';
import type { Call } from '../rpc.js';

/** One write that we mean to make once, under a name that its retries share. */
export interface Write {
  intent: string;
  call: Call;
}

/** A nonce and the call it was given to. */
export interface Slot {
  nonce: number;
  data: Hex;
}

export interface Signed {
  nonce: number;
  version: number;
  raw: Hex;
  signedAt: Date;
}

export type Ending =
  | { status: 'succeeded' | 'reverted'; txHash: Hex; blockNumber: number; blockHash: Hex }
  | { status: 'displaced' };

// Must match the condition of the index chain_transactions_live_intent.
const LIVE = `status IN ('pending', 'succeeded')`;

const fingerprintOf = ({ intent, call }: Write) => keccak256(stringToHex(`${intent} ${call.data}`));

/** One key's transactions. Nothing here calls the node, so no lock is held across a network call. */
export class TransactionStore {
  constructor(
    private readonly dataSource: DataSource,
    private readonly sender: Address,
  ) {}

  /** The intent's transaction that has succeeded or still may. */
  async liveSlot(intent: string, db = this.dataSource.manager): Promise<Slot | undefined> {
    const sql = `SELECT nonce, data FROM chain_transactions WHERE intent = $1 AND ${LIVE}`;
    return (await db.query<Slot[]>(sql, [intent]))[0];
  }

  /** Those of these intents that have such a transaction. */
  async liveAmong(intents: string[]): Promise<Set<string>> {
    const sql = `SELECT intent FROM chain_transactions WHERE intent = ANY($1) AND ${LIVE}`;
    const rows = await this.dataSource.query<{ intent: string }[]>(sql, [intents]);
    return new Set(rows.map(({ intent }) => intent));
  }

  /** Commits the next nonce with its signed bytes, unless the intent has one or was refused. */
  allocate(
    write: Write,
    onChain: { nonce: number; block: number },
    sign: (nonce: number) => Promise<Hex>,
  ): Promise<Slot | undefined> {
    const { intent, call } = write;
    return this.locked(async (db) => {
      const existing = await this.liveSlot(intent, db);
      if (existing || (await this.refusalOf(write, db))) return existing;
      const [slot] = await db.query<[Slot]>(
        `INSERT INTO chain_transactions (sender, nonce, intent, recipient, data, gas, unused_at_block)
         VALUES ($1, greatest($2, (SELECT max(nonce) + 1 FROM chain_transactions WHERE sender = $1)),
                 $3, $4, $5, $6, $7)
         RETURNING nonce, data`,
        [this.sender, onChain.nonce, intent, call.to ?? null, call.data, call.gas, onChain.block],
      );
      const raw = await sign(slot.nonce);
      await this.addSigned({ nonce: slot.nonce, version: 0, raw, signedAt: new Date() }, db);
      return slot;
    });
  }

  /** Promises never to sign this write, and gives the first reason; nothing if it is too late. */
  refuse(write: Write, reason: string): Promise<string | undefined> {
    return this.locked(async (db) => {
      if (await this.liveSlot(write.intent, db)) return undefined;
      await db.query(
        'INSERT INTO chain_refusals (fingerprint, reason) VALUES ($1, $2) ON CONFLICT DO NOTHING',
        [fingerprintOf(write), reason],
      );
      return this.refusalOf(write, db);
    });
  }

  async refusalOf(write: Write, db = this.dataSource.manager): Promise<string | undefined> {
    const sql = 'SELECT reason FROM chain_refusals WHERE fingerprint = $1';
    return (await db.query<{ reason: string }[]>(sql, [fingerprintOf(write)]))[0]?.reason;
  }

  /** False if another process stored that version first. */
  async addSigned(signed: Signed, db = this.dataSource.manager): Promise<boolean> {
    const { nonce, version, raw, signedAt } = signed;
    const added = await db.query<unknown[]>(
      `INSERT INTO chain_signatures (sender, nonce, version, hash, raw, signed_at)
       VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING version`,
      [this.sender, nonce, version, keccak256(raw), raw, signedAt],
    );
    return added.length > 0;
  }

  /** For each of these nonces whose call is still wanted, the bytes once mined, or else the newest. */
  bestSigned(nonces: number[]): Promise<(Signed & { wasMined: boolean })[]> {
    return this.dataSource.query(
      `SELECT DISTINCT ON (nonce) nonce, max(version) OVER (PARTITION BY nonce) AS version, raw,
         signed_at AS "signedAt", hash IS NOT DISTINCT FROM tx_hash AS "wasMined"
       FROM chain_signatures JOIN chain_transactions USING (sender, nonce)
       WHERE sender = $1 AND nonce = ANY($2) AND ${LIVE}
       ORDER BY nonce, "wasMined" DESC, chain_signatures.version DESC`,
      [this.sender, nonces],
    );
  }

  /** Every hash signed for a nonce, and the last block known not to have used that nonce. */
  async history(nonce: number): Promise<{ hashes: Hex[]; unusedAtBlock: number }> {
    const rows = await this.dataSource.query<{ hash: Hex; unused_at_block: string }[]>(
      `SELECT hash, unused_at_block FROM chain_signatures JOIN chain_transactions USING (sender, nonce)
       WHERE sender = $1 AND nonce = $2 ORDER BY version DESC`,
      [this.sender, nonce],
    );
    return {
      hashes: rows.map(({ hash }) => hash),
      unusedAtBlock: Number(rows[0]?.unused_at_block),
    };
  }

  async noteUnused(nonce: number, block: number): Promise<void> {
    await this.dataSource.query(
      'UPDATE chain_transactions SET unused_at_block = $3 WHERE sender = $1 AND nonce = $2',
      [this.sender, nonce, block],
    );
  }

  /** Once new bytes replace the ones that were mined, those are no longer the ones to offer. */
  async forgetMinedHash(nonce: number): Promise<void> {
    await this.dataSource.query(
      'UPDATE chain_transactions SET tx_hash = NULL WHERE sender = $1 AND nonce = $2',
      [this.sender, nonce],
    );
  }

  async countPending(): Promise<number> {
    const [{ count }] = await this.dataSource.query<[{ count: number }]>(
      `SELECT count(*)::int FROM chain_transactions WHERE sender = $1 AND status = 'pending'`,
      [this.sender],
    );
    return count;
  }

  /** A success that ends a second time, in another block, has been through a reorg. */
  async end(nonce: number, ending: Ending): Promise<void> {
    const mined = ending.status === 'displaced' ? undefined : ending;
    await this.dataSource.query(
      `UPDATE chain_transactions SET status = $3, tx_hash = $4, block_number = $5, block_hash = $6,
         reorgs = reorgs + (status = 'succeeded' AND block_hash IS DISTINCT FROM $6)::int,
         final = final AND block_hash IS NOT DISTINCT FROM $6
       WHERE sender = $1 AND nonce = $2 AND ${LIVE}`,
      [this.sender, nonce, ending.status, mined?.txHash, mined?.blockNumber, mined?.blockHash],
    );
  }

  private locked<Result>(work: (db: EntityManager) => Promise<Result>): Promise<Result> {
    return this.dataSource.transaction(async (db) => {
      await db.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [this.sender]);
      return work(db);
    });
  }
}
