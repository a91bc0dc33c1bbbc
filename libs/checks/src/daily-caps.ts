import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, Database, networkOf, Problem, type Config } from '#platform';
import { sha256Hex } from '#proof';
import type { ModelBudget } from '#schemas';

const OVERALL = 'overall';
const DAY_MS = 24 * 3600 * 1000;

/** An actor as a record names it. One with no key is told from others by its address. */
export interface Payer {
  actor: string;
  address?: string;
}

export class CapReached extends Problem {
  constructor(
    detail: string,
    readonly resetsAt: string,
  ) {
    const seconds = Math.ceil((Date.parse(resetsAt) - Date.now()) / 1000);
    super(429, 'daily_cap_reached', `${detail} It starts again at ${resetsAt}.`, {
      members: { resetsAt },
      headers: { 'retry-after': String(Math.max(1, seconds)) },
    });
  }
}

export class OverallCapReached extends CapReached {}

function today() {
  const day = new Date().toISOString().slice(0, 10);
  return { day, resetsAt: new Date(Date.parse(day) + DAY_MS).toISOString() };
}

export const nameOf = ({ actor, address }: Payer, day: string) =>
  actor === 'anonymous' && address ? sha256Hex(`${day} ${networkOf(address)}`) : actor;

/**
 * Anyone can get an agent key, so what callers may spend on providers is capped by the UTC day, in
 * the database that all nodes share. The operator's own checks are neither counted nor refused.
 */
@Injectable()
export class DailyCaps {
  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** Counts all of these checks, or none of them and rejects with `CapReached`. */
  async spend(payer: Payer, checks = 1): Promise<void> {
    if (payer.actor === 'operator') return;
    const { day, resetsAt } = today();
    const { dailyCap, dailyCapPerCaller } = this.config;
    const rows = [day, OVERALL, nameOf(payer, day)];
    const refusal = await this.database.transaction(async (client) => {
      // Locks both rows, the shared one first.
      const [overall, own] = await this.database.query<{ used: number }>(
        `INSERT INTO model_spending VALUES ($1, $2, 0), ($1, $3, 0)
         ON CONFLICT (day, payer) DO UPDATE SET used = model_spending.used RETURNING used`,
        rows,
        client,
      );
      if (!own || own.used + checks > dailyCapPerCaller) {
        const detail = `This would pass the cap of ${dailyCapPerCaller} checks by models a day for one caller (COUNTERFOIL_DAILY_CAP_PER_CALLER).`;
        return new CapReached(detail, resetsAt);
      }
      if (!overall || overall.used + checks > dailyCap) {
        const detail = `This would pass the cap of ${dailyCap} checks by models a day for all callers (COUNTERFOIL_DAILY_CAP).`;
        return new OverallCapReached(detail, resetsAt);
      }
      await this.database.query(
        `WITH forgotten AS (DELETE FROM model_spending WHERE day < $1::date - 1)
         UPDATE model_spending SET used = used + $4 WHERE day = $1 AND payer IN ($2, $3)`,
        [...rows, checks],
        client,
      );
      return null;
    });
    if (refusal) throw refusal;
  }

  async budgetOf(payer: Payer): Promise<ModelBudget> {
    const { day, resetsAt } = today();
    const rows = await this.database.query<{ payer: string; used: number }>(
      'SELECT payer, used FROM model_spending WHERE day = $1 AND payer IN ($2, $3)',
      [day, OVERALL, nameOf(payer, day)],
    );
    const usedBy = (name: string) => rows.find((row) => row.payer === name)?.used ?? 0;
    const own = { used: usedBy(nameOf(payer, day)), limit: this.config.dailyCapPerCaller };
    return {
      resetsAt,
      caller: payer.actor === 'operator' ? null : own,
      overall: { used: usedBy(OVERALL), limit: this.config.dailyCap },
    };
  }
}
