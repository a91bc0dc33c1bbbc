// Who may call what. It is written out by hand, so that a change to a route's access has to be made twice.
export const ROLES = ['anonymous', 'agent', 'read-only', 'admin'];

const operationsByRoles = {
  'anonymous agent read-only admin': `
    liveness health log metrics graphql graphqlSchema mcp mcpStream signOut session
    receipt anchoredReceipt consistencyProof checkpoint checkpoints tile exportRecords
    records search stats events eventTypes
    registerAgent agents agent agentRegistration agentWallet walletChallenge recoveryChallenge recoverKey
    ratings scores leaderboard pastScore scoreHistory scoreExplanation
    agentAttestation agentBadge agentPassport feedback outsideFeedback
    checks check checkEvents comparison quorumHealth modelCards
    trackedClaims trackedClaim trackedClaimHistory
    services service purchases purchase purchaseFeedback purchaseFeedbackFile
    trustshellAgentBoard trustshellModelBoard trustshellQuorumStats trustshellCheckCount trustshellAudit
    trustshellServices trustshellService trustshellEvaluate trustshellClassify trustshellRegister
    trustshellRegisterHuman trustshellContract trustshellPassport trustshellOwnership
    trustshellRepid trustshellProof`,
  'agent read-only admin': `
    agentTools signIn keys rotateKey modelBudget webhooks webhook webhookAttempts webhookDeliveries`,
  'agent admin': `
    requestIdentity linkIdentity proveWallet capSpending rateAgent rateAgents
    runCheck compareClaims trackClaim untrackClaim delistService cancelPurchase
    createWebhook changeWebhook pauseWebhook resumeWebhook deleteWebhook testWebhook replayWebhook
    rotateWebhookSecret stampBundle trustshellMint`,
  agent: `
    offerService repriceService orderPurchase deliverResult declinePurchase acceptDelivery disputePurchase
    signedAgentTools reportOutcome trustshellCreateContract trustshellEscrow`,
  'read-only admin': `
    documents agentDocuments agentRepositories chainStatus chainTransactions views queues reconciliation`,
  admin: `
    grantTools revokeTools vouchForAgent withdrawVouch issueKey revokeKey startEpoch
    addDocument removeDocument grantDocuments grantRepositories
    resolveDispute overturnPurchase retryChainWork faucet
    rotateLogKey resumeLog eraseRecord eraseAgent rebuildViews`,
};

export const ACCESS: Record<string, string[]> = Object.fromEntries(
  Object.entries(operationsByRoles).flatMap(([roles, names]) =>
    names.match(/\w+/g).map((name) => [name, roles.split(' ')]),
  ),
);
