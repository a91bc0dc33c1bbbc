import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { formatEther } from 'viem/utils';
import { Chain } from '#chain';
import { LogKeeper, LogStore } from '#ledger';
import { Database } from '#platform';
import { GetQueues } from './get-queues.js';

export const GAUGES = {
  database_up: 'Whether the database answered.',
  chain_up: "Whether the chain's node answered.",
  accepting_writes: '0 while the log refuses writes, as after a restore.',
  log_size: 'Records in the log.',
  projection_lag_records: 'Records that a view has yet to read.',
  workers: 'Worker processes that have reported in the last 15 seconds.',
  queue_depth: 'Jobs in the queue.',
  work_owed: 'Work that the log calls for now, counted up to 5,000 of a kind.',
  work_failing: 'Work whose last attempt failed, counted up to 200.',
  oldest_unsettled_purchase_seconds: 'The age of the oldest open purchase; 0 if none is open.',
  gas_balance_eth: 'What a gas wallet holds.',
  unconfirmed_transactions:
    'Transactions that a gas wallet has signed, and that are not confirmed.',
};

export interface Reading {
  name: keyof typeof GAUGES;
  value: number;
  labels?: Record<string, string>;
}

const reading = (name: Reading['name'], value: number, labels?: Reading['labels']): Reading => ({
  name,
  value,
  labels,
});

/** Anyone may scrape, so the database and the node are asked no more often than this. */
const FRESH_MS = 2000;
/** Well within Prometheus's default scrape timeout of 10 s. */
const PATIENCE_MS = 4000;

const PURCHASES = `
  SELECT min((SELECT state ->> 'orderedAt' FROM purchases WHERE status = open ORDER BY idx LIMIT 1)) AS "orderedAt"
  FROM unnest(ARRAY['pending', 'escrowed']) open`;

const secondsSince = (ms: number) => Math.max(0, Date.now() - ms) / 1000;

/** A part that is down or hangs says so, and keeps the others' readings. */
async function orDown(up: Reading['name'], readings: Promise<Reading[]>): Promise<Reading[]> {
  const found = await Promise.race([
    readings.catch(() => null),
    sleep(PATIENCE_MS, null, { ref: false }),
  ]);
  return [reading(up, found ? 1 : 0), ...(found ?? [])];
}

@Injectable()
export class Vitals {
  private readonly latest = new LRUCache<'all', Reading[]>({
    max: 1,
    ttl: FRESH_MS,
    fetchMethod: async () => {
      const parts = [orDown('database_up', this.ofDatabase()), orDown('chain_up', this.ofChain())];
      return (await Promise.all(parts)).flat();
    },
  });

  constructor(
    private readonly queries: QueryBus,
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
    private readonly database: Database,
    private readonly chain: Chain,
  ) {}

  read(): Promise<Reading[]> {
    return this.latest.forceFetch('all');
  }

  private async ofDatabase(): Promise<Reading[]> {
    const { size } = await this.store.head();
    const { views, workers, depth, owed, failing } = await this.queries.execute(new GetQueues());
    const [open] = await this.database.query<{ orderedAt: string | null }>(PURCHASES);
    return [
      reading('accepting_writes', this.keeper.trouble ? 0 : 1),
      reading('log_size', size),
      reading('workers', workers),
      reading('work_failing', failing.length),
      reading(
        'oldest_unsettled_purchase_seconds',
        open?.orderedAt ? secondsSince(Date.parse(open.orderedAt)) : 0,
      ),
      ...views.map(({ name, lag }) => reading('projection_lag_records', lag, { view: name })),
      ...owed.map(({ kind, count }) => reading('work_owed', count, { kind })),
      ...Object.entries(depth ?? {}).map(([state, jobs]) =>
        reading('queue_depth', jobs, { state }),
      ),
    ];
  }

  private async ofChain(): Promise<Reading[]> {
    return Object.entries(await this.chain.wallets()).flatMap(
      ([wallet, { balance, unconfirmed }]) => [
        reading('gas_balance_eth', Number(formatEther(BigInt(balance))), { wallet }),
        reading('unconfirmed_transactions', unconfirmed, { wallet }),
      ],
    );
  }
}
