export { backUp } from './backup/back-up.js';
export { restore } from './backup/restore.js';
export { CustodyModule } from './custody.module.js';
export { RehashLog, type Rehashed } from './rehash-log.js';
