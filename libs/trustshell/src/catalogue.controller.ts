import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Endpoint, type ApiRequest } from '#platform';
import { BrowseServices, GetService } from '#purchases';
import { AgentLookup } from './agent-lookup.js';
import { listingOf } from './contracts.js';
import {
  catalogue,
  catalogueQuery,
  listing,
  type Catalogue,
  type CatalogueQuery,
  type Listing,
} from './shapes.js';

@Controller()
export class CatalogueController {
  constructor(
    private readonly queries: QueryBus,
    private readonly lookup: AgentLookup,
  ) {}

  @Endpoint({
    name: 'trustshellServices',
    route: 'GET /api/v1/services',
    summary: 'TrustShell: the services on sale, newest first',
    access: 'public',
    query: catalogueQuery,
    answer: catalogue,
  })
  async list(@Req() { query }: ApiRequest<undefined, CatalogueQuery>): Promise<Catalogue> {
    const { type, provider, min_price: minPrice, max_price: maxPrice, limit, offset } = query;
    const sellerId = provider ? await this.lookup.find(provider) : undefined;
    if (provider && !sellerId) return { data: [], count: 0, limit, offset };
    const filter = { type, sellerId, minPrice, maxPrice, withDelisted: !query.active_only };
    const { services, total } = await this.queries.execute(
      new BrowseServices({ ...filter, limit, offset }),
    );
    return { data: services.map(listingOf), count: total, limit, offset };
  }

  @Endpoint({
    name: 'trustshellService',
    route: 'GET /api/v1/services/:id',
    summary: 'TrustShell: a service',
    access: 'public',
    idOf: 'service',
    answer: listing,
  })
  async get(@Req() { params }: ApiRequest): Promise<Listing> {
    return listingOf(await this.queries.execute(new GetService(params.id)));
  }
}
