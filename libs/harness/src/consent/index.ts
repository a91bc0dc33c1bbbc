export * from './consents.js';
export * from './grammar.js';
export * from './project-command.js';
export * from './run.js';
