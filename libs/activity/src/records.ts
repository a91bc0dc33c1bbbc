import { Injectable } from '@nestjs/common';
import { LogStore, pageOf, type Recorded } from '#ledger';
import { Database } from '#platform';
import type { Page, PageQuery, RecordSummary } from '#schemas';
import { criteriaOf, type Filter } from './domain/terms.js';
import { OpenStretch } from './open-stretch.js';
import { sealedSearch } from './sealed-search.js';

export function summaryOf(record: Recorded): RecordSummary {
  const { id, index, type, at, stream, version, actor, leafHash } = record;
  const facts = record.facts as RecordSummary['facts'];
  return { id, index, type, at, stream, version, actor, facts, leafHash };
}

/** Finds records by what their leaves say. It never reads content. */
@Injectable()
export class Records {
  constructor(
    private readonly open: OpenStretch,
    private readonly store: LogStore,
    private readonly database: Database,
  ) {}

  async page({ cursor, limit, ...filter }: Filter & PageQuery): Promise<Page<RecordSummary>> {
    const indexes = await this.find(filter, Number(cursor ?? Infinity), limit + 1);
    return pageOf(
      indexes.map((index) => ({ index })),
      { limit },
      async (rows) => (await this.store.at(rows.map(({ index }) => index))).map(summaryOf),
    );
  }

  private async find(filter: Filter, before: number, limit: number): Promise<number[]> {
    if (!Object.values(filter).some(Boolean)) {
      const end = Math.min(before, (await this.store.head()).size);
      return Array.from({ length: Math.min(limit, end) }, (_, i) => end - 1 - i);
    }
    const criteria = criteriaOf(filter);
    const stretch = await this.open.read();
    const recent = stretch.find(criteria, before, limit);
    if (recent.length === limit || stretch.first === 0) return recent;
    const older = await this.database.query<{ index: number }>(
      ...sealedSearch(criteria, Math.min(before, stretch.first), limit - recent.length),
    );
    return [...recent, ...older.map(({ index }) => index)];
  }
}
