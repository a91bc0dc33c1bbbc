export * from './trustshell.module.js';
