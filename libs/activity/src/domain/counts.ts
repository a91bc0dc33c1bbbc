import { endOf, evolve, type Purchase } from '#deal';
import type { Entry } from '#ledger';
import {
  activityCounts,
  type ActivityCounts,
  type PurchaseEvent,
  type StatsInterval,
} from '#schemas';

export type Measure = keyof ActivityCounts;

export const INTERVAL_MS: Record<StatsInterval, number> = {
  minute: 60_000,
  hour: 3_600_000,
  day: 86_400_000,
};

/** The width of the one period that holds the whole log. */
export const ALL_TIME = 0;

export const startOf = (ms: number, widthMs: number) =>
  widthMs === ALL_TIME ? 0 : Math.floor(ms / widthMs) * widthMs;

const COUNTED_TYPES: Partial<Record<string, Measure>> = {
  'agent.registered': 'agents',
  'service.listed': 'services',
  'reputation.rated': 'ratings',
  'purchase.ordered': 'purchases',
  'purchase.settled': 'settled',
  'purchase.refunded': 'refunded',
};

const VERDICTS: Partial<Record<string, Measure>> = {
  SUPPORTED: 'supported',
  CONTRADICTED: 'contradicted',
  NOT_CHECKED: 'notChecked',
};

export const CORRECTION = 'purchase.corrected';

/** What a purchase's records come to, dated by the first payout that they show. */
function payoutIn(history: Entry[]): { atMs: number; toSeller: string } | undefined {
  let purchase: Purchase | null = null;
  let atMs: number | undefined;
  for (const entry of history as Entry<PurchaseEvent>[]) {
    purchase = evolve(purchase, entry);
    if (purchase?.payout) atMs ??= Date.parse(entry.at);
  }
  return purchase?.payout && atMs ? { atMs, toSeller: purchase.payout.toSeller } : undefined;
}

/** Sums by measure, for each period of one width. */
export class Tally {
  readonly periods = new Map<number, Map<Measure, bigint>>();

  constructor(readonly widthMs: number) {}

  add(ms: number, measure: Measure, amount = 1n): void {
    const start = startOf(ms, this.widthMs);
    const sums = this.periods.get(start) ?? new Map<Measure, bigint>();
    this.periods.set(start, sums.set(measure, (sums.get(measure) ?? 0n) + amount));
  }

  count(ms: number, entry: Entry): void {
    const facts = entry.facts as { verdict?: string; toSeller?: string };
    const measure =
      entry.type === 'check.recorded' ? VERDICTS[String(facts.verdict)] : COUNTED_TYPES[entry.type];
    this.add(ms, 'records');
    if (measure) this.add(ms, measure);
    if (measure === 'settled' || measure === 'refunded')
      this.add(ms, 'volume', BigInt(facts.toSeller ?? 0));
  }

  /** A reorg's correction takes the place of what was counted for its purchase, in the same period. */
  correct(correction: Entry, stream: Entry[]): void {
    const earlier = stream.filter(({ index }) => index < correction.index);
    const changes = [
      [payoutIn(earlier), -1n],
      [payoutIn([...earlier, correction]), 1n],
    ] as const;
    for (const [payout, sign] of changes) {
      if (!payout) continue;
      this.add(payout.atMs, endOf(payout.toSeller), sign);
      this.add(payout.atMs, 'volume', sign * BigInt(payout.toSeller));
    }
  }

  /** Takes in a tally of periods that are no wider. */
  merge({ periods }: Tally): this {
    for (const [start, sums] of periods)
      for (const [measure, sum] of sums) this.add(start, measure, sum);
    return this;
  }

  at(start: number): ActivityCounts {
    const sums = this.periods.get(start);
    const counts = activityCounts.keyof().options.map((measure) => {
      const sum = sums?.get(measure) ?? 0n;
      return [measure, measure === 'volume' ? String(sum) : Number(sum)];
    });
    return Object.fromEntries(counts) as ActivityCounts;
  }
}
