export * from './errors.js';
export { explainFailure, outboundFetch, outboundPool, type OutboundOptions } from './fetch.js';
export { assertPublicUrl } from './guard.js';
