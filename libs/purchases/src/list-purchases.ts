import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Raw } from 'typeorm';
import { newestFirst, pageOf, Projections } from '#ledger';
import { Database } from '#platform';
import type { Page, PurchasesQuery, PurchaseView } from '#schemas';
import { PurchaseRow, purchasesView } from './purchases.view.js';

export class ListPurchases extends Query<Page<PurchaseView>> {
  constructor(readonly filter: PurchasesQuery) {
    super();
  }
}

@QueryHandler(ListPurchases)
export class ListPurchasesHandler implements IQueryHandler<ListPurchases> {
  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
  ) {}

  async execute({ filter: { serviceId, ...filter } }: ListPurchases): Promise<Page<PurchaseView>> {
    await this.projections.catchUp(purchasesView);
    const state = serviceId
      ? Raw((column) => `${column} ->> 'serviceId' = :serviceId`, { serviceId })
      : undefined;
    const found = await this.database.dataSource.manager.find(
      PurchaseRow,
      newestFirst({ ...filter, state }),
    );
    return pageOf(found, filter, (rows) => rows.map(({ state }) => state));
  }
}
