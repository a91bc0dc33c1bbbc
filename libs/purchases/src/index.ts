export { purchaseEntities, PurchasesModule } from './purchases.module.js';
export { ListPurchases } from './list-purchases.js';
