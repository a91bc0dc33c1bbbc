import type { ChallengeQuery } from '#schemas';

/** What a wallet signs. It names the ledger and the agent, so the signature serves no other. */
export function challengeOf(o: ChallengeQuery & { origin: string; agentId: string }): string {
  return [
    o.tokenId === undefined
      ? 'This wallet belongs to the Counterfoil agent below.'
      : `ERC-8004 identity ${o.tokenId}, which this wallet owns, belongs to the Counterfoil agent below.`,
    `Ledger: ${o.origin}`,
    `Agent: ${o.agentId}`,
    `Wallet: ${o.wallet}`,
  ].join('\n');
}

/** It names the agent's newest key, so the signature is worthless once it has been used. */
export function recoveryChallengeOf(
  o: Record<'origin' | 'agentId' | 'wallet' | 'keyId', string>,
): string {
  return [
    'Give whoever holds this signature a new API key for the Counterfoil agent below, and revoke its other keys.',
    `Ledger: ${o.origin}`,
    `Agent: ${o.agentId}`,
    `Wallet: ${o.wallet}`,
    `Newest key: ${o.keyId}`,
  ].join('\n');
}
