export * from './errors.js';
export * from './hook-event.js';
export * from './journal.js';
export * from './lines.js';
export * from './store.js';
