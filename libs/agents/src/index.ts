export { Agents } from './agents.js';
export { AgentsModule } from './agents.module.js';
export { Roster } from './roster.js';
export { checkedWallet } from './wallet.js';
