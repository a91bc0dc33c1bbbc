export * from './domain/lesson.js';
export * from './domain/loop.js';
export * from './history.js';
export * from './inject.js';
export * from './loop-file.js';
export * from './prompt-hook.js';
