import { Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { ChecksModule } from '#checks';
import { ContentAccess, Projections } from '#ledger';
import { AdvancePurchases } from './advance-purchases.js';
import { Checkout } from './checkout.js';
import { DeliverResultHandler } from './deliver-result.js';
import { DraftOrderHandler, GetDraftHandler } from './drafts.js';
import { FaucetController, PayFromFaucetHandler } from './faucet.js';
import { GetPurchaseHandler } from './get-purchase.js';
import { ListPurchasesHandler } from './list-purchases.js';
import { MakeMoveHandler } from './make-move.js';
import { MovesController } from './moves.controller.js';
import { OrderPurchaseHandler } from './order-purchase.js';
import { PurchaseAccess } from './purchase-access.js';
import { Purchases } from './purchase.aggregate.js';
import { PurchasesController } from './purchases.controller.js';
import { PurchaseRow } from './purchases.view.js';
import { Quotes } from './quotes.js';
import { BrowseServicesHandler } from './services/browse-services.js';
import { ChangeServiceHandler } from './services/change-service.js';
import { GetServiceHandler } from './services/get-service.js';
import { ListServicesHandler } from './services/list-services.js';
import { MinimumPrice } from './services/minimum-price.js';
import { OfferServiceHandler } from './services/offer-service.js';
import { ServicesController } from './services/services.controller.js';
import { ServiceRow, servicesView } from './services/services.view.js';
import { ChainController } from './upkeep/chain.controller.js';
import { GetChainStatusHandler } from './upkeep/get-chain-status.js';
import { RepairReorgs } from './upkeep/repair-reorgs.js';
import { RetryWorkHandler } from './upkeep/retry-work.js';
import { SweepVaults } from './upkeep/sweep-vaults.js';
import { Payments } from './x402/payments.js';

export const purchaseEntities = [ServiceRow, PurchaseRow];

@Module({
  imports: [AgentsModule, ChecksModule],
  controllers: [
    ServicesController,
    PurchasesController,
    MovesController,
    ChainController,
    FaucetController,
  ],
  providers: [
    MinimumPrice,
    OfferServiceHandler,
    ChangeServiceHandler,
    GetServiceHandler,
    ListServicesHandler,
    BrowseServicesHandler,
    Purchases,
    Quotes,
    Payments,
    Checkout,
    PurchaseAccess,
    AdvancePurchases,
    DraftOrderHandler,
    GetDraftHandler,
    OrderPurchaseHandler,
    DeliverResultHandler,
    MakeMoveHandler,
    GetPurchaseHandler,
    ListPurchasesHandler,
    SweepVaults,
    RepairReorgs,
    GetChainStatusHandler,
    RetryWorkHandler,
    PayFromFaucetHandler,
  ],
  exports: [Checkout],
})
export class PurchasesModule {
  constructor(access: ContentAccess, projections: Projections) {
    projections.add(servicesView);
    // A service's text is a listing, meant for anyone.
    access.allow('service.listed', () => true);
  }
}
