export { GetPurchase } from './get-purchase.js';
export { GetService } from './services/get-service.js';
export { purchaseEntities, PurchasesModule } from './purchases.module.js';
export { ListPurchases } from './list-purchases.js';
export * from './ordering.js';
