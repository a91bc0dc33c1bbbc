export { ActivityModule } from './activity.module.js';
export { GetStats } from './get-stats.js';
export { ListAgents } from './list-agents.js';
export { ListRecords } from './list-records.js';
