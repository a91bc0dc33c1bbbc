export * from './export.js';
export * from './import.js';
