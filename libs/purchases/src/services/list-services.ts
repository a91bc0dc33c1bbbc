import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Between } from 'typeorm';
import { LogStore, newestFirst, pageOf, Projections } from '#ledger';
import { Database } from '#platform';
import {
  MAX_PAGE_ROWS,
  type Page,
  type ServiceEvent,
  type ServicesQuery,
  type ServiceView,
} from '#schemas';
import { asOffered, evolve, matchesText } from '../domain/service.js';
import { WITH_LISTING } from './service.aggregate.js';
import { ServiceRow, servicesView } from './services.view.js';

/** A search reads the listings themselves, since erasable text is kept in no index. */
const MAX_SEARCHED_AT_ONCE = 5000;
const HIGHEST_PRICE = '9'.repeat(18);

export class ListServices extends Query<Page<ServiceView>> {
  constructor(readonly filter: ServicesQuery) {
    super();
  }
}

@QueryHandler(ListServices)
export class ListServicesHandler implements IQueryHandler<ListServices> {
  constructor(
    private readonly projections: Projections,
    private readonly store: LogStore,
    private readonly database: Database,
  ) {}

  async execute({ filter: { q, type, ...filter } }: ListServices): Promise<Page<ServiceView>> {
    await this.projections.catchUp(servicesView);
    const limit = q || type ? MAX_PAGE_ROWS : filter.limit;
    const found: { index: number; service: ServiceView }[] = [];
    let { cursor } = filter;
    for (let searched = 0; searched < MAX_SEARCHED_AT_ONCE; searched += limit) {
      const { data, nextCursor } = await this.read({ ...filter, limit, cursor });
      found.push(...data.filter(({ service }) => matchesText(service, { q, type })));
      cursor = nextCursor ?? undefined;
      if (!cursor || found.length >= filter.limit) break;
    }
    const page = await pageOf(found, filter, (rows) => rows.map(({ service }) => service));
    return { ...page, nextCursor: page.nextCursor ?? cursor ?? null };
  }

  private async read({ minPrice = '0', maxPrice = HIGHEST_PRICE, ...filter }: ServicesQuery) {
    const price = Between(minPrice, maxPrice);
    const found = await this.database.dataSource.manager.find(
      ServiceRow,
      newestFirst({ ...filter, price }),
    );
    return pageOf(found, filter, async (rows) => {
      const listings = await this.store.at<ServiceEvent>(
        rows.map(({ index }) => index),
        WITH_LISTING,
      );
      return rows.flatMap(({ index, price, status }, i) => {
        const listed = listings[i] && evolve(null, listings[i]);
        const service = listed && asOffered({ ...listed, price, status });
        return service?.status === status ? { index, service } : [];
      });
    });
  }
}
