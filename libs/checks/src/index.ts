export { Checker, unrun } from './checker.js';
export { Checks } from './checks.js';
export { checkEntities, ChecksModule } from './checks.module.js';
export { DailyCaps, OverallCapReached } from './daily-caps.js';
export { checkRecordOf, viewOf } from './domain/check.js';
export { GetQuorumHealth } from './quorum/get-quorum-health.js';
export { ListModelCards } from './quorum/list-model-cards.js';
export { Sandbox } from './sandbox/sandbox.js';
export { GetCheck } from './get-check.js';
