// What another interface needs in order to sell through the same rules.
export { Checkout } from './checkout.js';
export { DraftOrder, GetDraft, type OrderDraft } from './drafts.js';
export { GetPurchase } from './get-purchase.js';
export { OrderPurchase } from './order-purchase.js';
export { BrowseServices } from './services/browse-services.js';
export { GetService } from './services/get-service.js';
export { paymentIn } from './x402/payment-header.js';
