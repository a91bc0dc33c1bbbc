import { Query, QueryBus, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { LogStore, Projections } from '#ledger';
import { Database } from '#platform';
import { sha256Hex } from '#proof';
import { foldText, type EventOf, type ServiceView } from '#schemas';
import { GetService } from './get-service.js';
import { WITH_LISTING } from './service.aggregate.js';
import { servicesView } from './services.view.js';

const READ_AT_ONCE = 500;
const TYPES_REMEMBERED = 100_000;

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

interface Listing {
  id: string;
  index: number;
}

const digestOf = (type: string) => sha256Hex(foldText(type));

const MATCHING = `
  SELECT id, idx AS index FROM services
  WHERE NOT EXISTS (SELECT FROM records WHERE idx = services.idx AND content IS NULL)
    AND ($1 OR status = 'listed') AND ($2::uuid IS NULL OR seller_id = $2)
    AND ($3::bigint IS NULL OR price >= $3) AND ($4::bigint IS NULL OR price <= $4)
  ORDER BY idx DESC`;

@QueryHandler(BrowseServices)
export class BrowseServicesHandler implements IQueryHandler<BrowseServices> {
  /** Erasable text is kept in no index. A type never changes, so each is read once, for its digest. */
  private readonly types = new LRUCache<string, string>({ max: TYPES_REMEMBERED });

  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly queries: QueryBus,
  ) {}

  async execute({ window }: BrowseServices) {
    const { type, sellerId, minPrice, maxPrice, withDelisted, offset, limit } = window;
    await this.projections.catchUp(servicesView);
    const matching = await this.database.query<Listing>(MATCHING, [
      withDelisted,
      sellerId,
      minPrice,
      maxPrice,
    ]);
    const found = type ? await this.ofType(matching, digestOf(type)) : matching;
    const services = found
      .slice(offset, offset + limit)
      .map(({ id }) => this.queries.execute(new GetService(id)));
    return { services: await Promise.all(services), total: found.length };
  }

  private async ofType(listings: Listing[], wanted: string): Promise<Listing[]> {
    const types = new Map(listings.map(({ id }) => [id, this.types.get(id)]));
    const unread = listings.filter(({ id }) => !types.get(id)).map(({ index }) => index);
    for (let start = 0; start < unread.length; start += READ_AT_ONCE) {
      const some = unread.slice(start, start + READ_AT_ONCE);
      const read = await this.store.at<EventOf<'service.listed'>>(some, WITH_LISTING);
      for (const { id, content } of read) {
        if (!content) continue;
        const digest = digestOf(content.value.type);
        types.set(id, digest);
        this.types.set(id, digest);
      }
    }
    return listings.filter(({ id }) => types.get(id) === wanted);
  }
}
