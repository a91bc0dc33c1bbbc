export * from './inspect.js';
export * from './my-job.js';
export * from './register.js';
export * from './self-reports.js';
export * from './summary.js';
