import { Query, QueryBus, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { LogStore, Projections } from '#ledger';
import { Database } from '#platform';
import { foldText, type EventOf, type ServiceView } from '#schemas';
import { GetService } from './get-service.js';
import { WITH_LISTING } from './service.aggregate.js';
import { servicesView } from './services.view.js';

const READ_AT_ONCE = 500;

export interface ServiceWindow {
  type?: string;
  sellerId?: string;
  minPrice?: number;
  maxPrice?: number;
  withDelisted: boolean;
  offset: number;
  limit: number;
}

/** The catalogue by offset and with a total, newest first, for clients that cannot follow a cursor. */
export class BrowseServices extends Query<{ services: ServiceView[]; total: number }> {
  constructor(readonly window: ServiceWindow) {
    super();
  }
}

const MATCHING = `
  FROM services
  WHERE NOT EXISTS (SELECT FROM records WHERE idx = services.idx AND content IS NULL)
    AND ($1 OR status = 'listed') AND ($2::uuid IS NULL OR seller_id = $2)
    AND ($3::bigint IS NULL OR price >= $3) AND ($4::bigint IS NULL OR price <= $4)`;

@QueryHandler(BrowseServices)
export class BrowseServicesHandler implements IQueryHandler<BrowseServices> {
  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly queries: QueryBus,
  ) {}

  async execute({ window }: BrowseServices) {
    const { type, sellerId, minPrice, maxPrice, withDelisted, offset, limit } = window;
    await this.projections.catchUp(servicesView);
    const [found] = await this.database.query<{ indexes: number[] | null }>(
      `SELECT json_agg(idx ORDER BY idx DESC) AS indexes ${MATCHING}`,
      [withDelisted, sellerId, minPrice, maxPrice],
    );
    const candidates = found?.indexes ?? [];
    const indexes = type ? await this.ofType(candidates, foldText(type)) : candidates;
    const shown = await this.store.at(indexes.slice(offset, offset + limit));
    const services = shown.map(({ id }) => this.queries.execute(new GetService(id)));
    return { services: await Promise.all(services), total: indexes.length };
  }

  /** This reads the listings themselves, since erasable text is kept in no index. */
  private async ofType(indexes: number[], type: string): Promise<number[]> {
    const kept: number[] = [];
    for (let start = 0; start < indexes.length; start += READ_AT_ONCE) {
      const some = indexes.slice(start, start + READ_AT_ONCE);
      for (const { index, content } of await this.store.at<EventOf<'service.listed'>>(
        some,
        WITH_LISTING,
      )) {
        if (content && foldText(content.value.type) === type) kept.push(index);
      }
    }
    return kept;
  }
}
