export * from './okf.module.js';
