export * from './note.js';
export * from './notes.js';
export * from './release.js';
