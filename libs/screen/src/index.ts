export * from './instructions.js';
export * from './redact.js';
