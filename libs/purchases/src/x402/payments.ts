import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { askChain, Chain, PURCHASE_GAS, type Authorization } from '#chain';
import { Projections } from '#ledger';
import { CONFIG, Database, Problem, type Config } from '#platform';
import type { ChainStatus, SpendingCaps } from '#schemas';
import { purchasesView } from '../purchases.view.js';
import { authorizationOf, type SignedTransfer } from './payment-header.js';

/** What an order would take from its buyer's caps and from the gas budget. */
export interface Spending {
  buyerId: string;
  amount: string;
  caps: SpendingCaps;
  vouched: boolean;
}

const IN_THE_LAST_DAY = `payments.created_at > now() - interval '24 hours'`;

/**
 * The last day's payments, which limits are counted from. Each holds its signature until a worker
 * has used it: an unspent one is as good as money, so none enters the log.
 */
@Injectable()
export class Payments {
  constructor(
    private readonly database: Database,
    private readonly projections: Projections,
    private readonly chain: Chain,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Throws if a limit stands in the way now, so that no signature is asked for in vain. */
  async vet(spending: Spending): Promise<void> {
    await this.projections.catchUp(purchasesView);
    const { manager } = this.database.dataSource;
    await this.checkLimits(manager, spending);
    const [{ open }] = await manager.query<[{ open: number }]>(
      `SELECT count(*)::int AS open FROM purchases WHERE status IN ('pending', 'escrowed')`,
    );
    // New orders stop while there is still gas to end the open ones.
    await askChain(this.chain.escrow.assertCanCarry(open));
  }

  /** Orders that share a limit take turns here, on any node, so together they cannot pass it. */
  keep(purchaseId: string, transfer: SignedTransfer, spending: Spending): Promise<void> {
    const { buyerId, amount, vouched } = spending;
    return this.database.dataSource.transaction(async (db) => {
      for (const limit of vouched ? [buyerId] : [buyerId, 'gas budget'])
        await db.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [limit]);
      await this.checkLimits(db, spending);
      const kept = await db.query<unknown[]>(
        `INSERT INTO payments (purchase_id, buyer_id, amount, gas, signed) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING RETURNING 1`,
        [purchaseId, buyerId, amount, vouched ? 0 : PURCHASE_GAS, transfer],
      );
      if (kept.length === 0)
        throw new Problem(
          409,
          'already_paying',
          'A payment for this order has been taken already.',
        );
    });
  }

  async get(purchaseId: string): Promise<Authorization | undefined> {
    const [row] = await this.database.query<{ signed: SignedTransfer | null }>(
      'SELECT signed FROM payments WHERE purchase_id = $1',
      [purchaseId],
    );
    return row?.signed ? authorizationOf(row.signed) : undefined;
  }

  /** Also clears away payments that no limit counts any longer, with any that a crash left behind. */
  async dropSignature(purchaseId: string): Promise<void> {
    await this.database.query('UPDATE payments SET signed = NULL WHERE purchase_id = $1', [
      purchaseId,
    ]);
    await this.database.query(
      `DELETE FROM payments WHERE NOT ${IN_THE_LAST_DAY}
       AND NOT EXISTS (SELECT FROM purchases WHERE id = purchase_id AND status = 'pending')`,
    );
  }

  /** For a payment whose order was not recorded. */
  async discard(purchaseId: string): Promise<void> {
    await this.database.query('DELETE FROM payments WHERE purchase_id = $1', [purchaseId]);
  }

  async gasBudget(db = this.database.dataSource.manager): Promise<ChainStatus['gasBudget']> {
    const [{ used }] = await db.query<[{ used: string }]>(
      `SELECT coalesce(sum(gas), 0) AS used FROM payments WHERE gas > 0 AND ${IN_THE_LAST_DAY}`,
    );
    return { limit: this.config.dailyGasBudget, used: Number(used) };
  }

  private async checkLimits(
    db: EntityManager,
    { buyerId, amount, caps, vouched }: Spending,
  ): Promise<void> {
    const { perPurchase, perDay } = caps;
    if (perPurchase !== null && BigInt(amount) > BigInt(perPurchase))
      throw new Problem(
        403,
        'purchase_cap',
        `The price of ${amount} is past this agent's cap of ${perPurchase} a purchase.`,
      );
    if (perDay !== null && (await this.spentBy(db, buyerId)) + BigInt(amount) > BigInt(perDay))
      throw new Problem(
        403,
        'daily_cap',
        `This would take the agent past its cap of ${perDay} in 24 hours.`,
      );
    if (vouched) return;
    const { limit, used } = await this.gasBudget(db);
    if (used + PURCHASE_GAS > limit)
      throw new Problem(
        429,
        'gas_budget_spent',
        "The day's gas budget for buyers without a vouch is spent. Try later, or ask the operator for a vouch.",
      );
  }

  /** Money that came back, or never left, was not spent. An order counts while it may yet be recorded. */
  private async spentBy(db: EntityManager, buyerId: string): Promise<bigint> {
    const [{ spent }] = await db.query<[{ spent: string }]>(
      `SELECT coalesce(sum(amount), 0) AS spent FROM payments LEFT JOIN purchases ON id = purchase_id
       WHERE payments.buyer_id = $1 AND ${IN_THE_LAST_DAY}
       AND coalesce(status NOT IN ('cancelled', 'refunded'), created_at > now() - interval '10 minutes')`,
      [buyerId],
    );
    return BigInt(spent);
  }
}
