// What a buyer and the server must each work out alike. It also runs in a browser.
export type * from './hex.js';
export * from './purchase.js';
export * from './terms.js';
export * from './usdc.js';
export * from './vault-address.js';
