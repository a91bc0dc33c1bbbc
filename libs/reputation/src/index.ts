export { FeedbackModule } from './feedback/feedback.module.js';
export { GetAgentProfile } from './get-agent-profile.js';
export { ReputationModule } from './reputation.module.js';
export { ListFeedback } from './feedback/list-feedback.js';
export { GetAttestation } from './attestations/get-attestation.js';
export { ListLeaders } from './scores/list-leaders.js';
export { ExplainScore } from './scores/explain-score.js';
