export * from './profile-file.js';
export * from './profile-text.js';
