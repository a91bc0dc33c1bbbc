import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#platform';
import type { Stats, StatsQuery } from '#schemas';
import { ALL_TIME, INTERVAL_MS, startOf, Tally, type Measure } from './domain/counts.js';
import { OpenStretch, SEALED } from './open-stretch.js';

export class GetStats extends Query<Stats> {
  constructor(readonly window: StatsQuery) {
    super();
  }
}

interface Sums {
  sealed: number;
  rows: [width: number, start: number, measure: Measure, sum: string][] | null;
}

const SUMS = {
  name: 'activity sums',
  text: `SELECT ${SEALED} AS sealed, json_agg(json_build_array(width, start, measure, sum::text)) AS rows
         FROM activity_counts WHERE width = ${ALL_TIME} OR (width = $1 AND start BETWEEN $2 AND $3)`,
};

@QueryHandler(GetStats)
export class GetStatsHandler implements IQueryHandler<GetStats> {
  constructor(
    private readonly open: OpenStretch,
    private readonly database: Database,
  ) {}

  async execute(query: GetStats): Promise<Stats> {
    const { interval, points, to } = query.window;
    const widthMs = INTERVAL_MS[interval];
    const last = startOf(to ? Date.parse(to) : Date.now(), widthMs);
    const starts = Array.from({ length: points }, (_, i) => last - (points - 1 - i) * widthMs);

    const { first, minutes } = await this.open.read();
    const [sums] = await this.database.query<Sums>(SUMS, [widthMs, starts[0], last]);
    // The stretch was sealed between the two reads, and would be counted twice.
    if (sums?.sealed !== first) return this.execute(query);

    const totals = new Tally(ALL_TIME).merge(minutes);
    const series = new Tally(widthMs).merge(minutes);
    for (const [width, start, measure, sum] of sums.rows ?? [])
      (width === ALL_TIME ? totals : series).add(start, measure, BigInt(sum));
    return {
      totals: totals.at(0),
      interval,
      series: starts.map((start) => ({
        start: new Date(start).toISOString(),
        ...series.at(start),
      })),
    };
  }
}
