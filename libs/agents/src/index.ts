export { Agents } from './agents.js';
export { AgentsModule } from './agents.module.js';
export { KeyIssuer } from './key-issuer.js';
export { withinQuota } from './quota.js';
export { RegisterAgent } from './register-agent.js';
export { RequestIdentity } from './request-identity.js';
export { Roster } from './roster.js';
export { checkedWallet } from './wallet.js';
