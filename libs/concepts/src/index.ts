export * from './bundle.js';
export type { Concept, Source } from './concept.js';
export { countLines, InvalidConcept } from './frontmatter.js';
export * from './results.js';
export * from './rewrite.js';
