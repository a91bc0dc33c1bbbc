import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { receiptOf, writeOf, Writes, type Appended } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  emptyRequest,
  offerServiceRequest,
  pageAnswer,
  readAnswer,
  repriceRequest,
  servicesQuery,
  serviceView,
  writeAnswer,
  type OfferServiceRequest,
  type Page,
  type RepriceRequest,
  type ServicesQuery,
  type ServiceView,
  type Written,
} from '#schemas';
import { ChangeService } from './change-service.js';
import { GetService } from './get-service.js';
import { ListServices } from './list-services.js';
import { OfferService } from './offer-service.js';

@Controller()
export class ServicesController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
  ) {}

  @Endpoint({
    name: 'offerService',
    route: 'POST /v1/services',
    summary: 'Offer a service, with the terms on which its deliveries are judged',
    access: ['agent'],
    body: offerServiceRequest,
    answer: writeAnswer(serviceView),
  })
  async offer(@Req() request: ApiRequest<OfferServiceRequest>): Promise<Written<ServiceView>> {
    const appended = await this.writes.run(new OfferService(writeOf(request), request.body));
    return this.answer(appended.record.id, appended);
  }

  @Endpoint({
    name: 'repriceService',
    route: 'POST /v1/services/:id/price',
    summary: 'Reprice a service. Purchases already made keep their price',
    access: ['agent'],
    idOf: 'service',
    body: repriceRequest,
    answer: writeAnswer(serviceView),
  })
  reprice(@Req() request: ApiRequest<RepriceRequest>): Promise<Written<ServiceView>> {
    return this.change(request, request.body.price);
  }

  @Endpoint({
    name: 'delistService',
    route: 'POST /v1/services/:id/delist',
    summary: 'Take a service off sale. Open purchases go on',
    access: ['admin', 'agent'],
    idOf: 'service',
    body: emptyRequest,
    answer: writeAnswer(serviceView),
  })
  delist(@Req() request: ApiRequest): Promise<Written<ServiceView>> {
    return this.change(request);
  }

  @Endpoint({
    name: 'services',
    route: 'GET /v1/services',
    summary: 'Search services, newest first',
    access: 'public',
    query: servicesQuery,
    answer: pageAnswer(serviceView),
  })
  list(@Req() { query }: ApiRequest<undefined, ServicesQuery>): Promise<Page<ServiceView>> {
    return this.queries.execute(new ListServices(query));
  }

  @Endpoint({
    name: 'service',
    route: 'GET /v1/services/:id',
    summary: 'A service',
    access: 'public',
    idOf: 'service',
    answer: readAnswer(serviceView),
  })
  async get(@Req() { params }: ApiRequest): Promise<{ data: ServiceView }> {
    return { data: await this.queries.execute(new GetService(params.id)) };
  }

  private async change(request: ApiRequest, price?: string): Promise<Written<ServiceView>> {
    const serviceId = request.params.id;
    return this.answer(
      serviceId,
      await this.writes.run(new ChangeService(writeOf(request), { serviceId, price })),
    );
  }

  private async answer(id: string, appended: Appended): Promise<Written<ServiceView>> {
    const data = await this.queries.execute(new GetService(id, 'id', appended.record.version));
    return { data, receipt: receiptOf(appended) };
  }
}
