export * from './grant-copy.js';
export * from './guard.js';
export * from './guard-log.js';
export * from './local-policy.js';
export * from './policy.js';
