export * from './graphql.module.js';
