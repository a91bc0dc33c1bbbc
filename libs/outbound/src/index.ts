export * from './errors.js';
export { outboundFetch, type OutboundOptions } from './fetch.js';
export { assertPublicUrl } from './guard.js';
