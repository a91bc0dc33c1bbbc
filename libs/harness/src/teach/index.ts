export * from './grading.js';
export * from './jobs.js';
export * from './lessons.js';
export * from './report.js';
