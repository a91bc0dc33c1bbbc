/** What commands read to reach a server, by name without the prefix. The server itself ignores them. */
export const CLIENT_VARIABLES: Record<string, string> = {
  URL: "The server that commands call. Unset, it is this machine's.",
  API_KEY: 'The key that commands send. Unset, they send `COUNTERFOIL_ADMIN_KEY`.',
  VERIFIER_KEY: "The log's verifier key, which every receipt is then checked against.",
  AGENT_ID: 'The agent whose key `COUNTERFOIL_API_KEY` is. `purchase buy` needs it.',
  WALLET_KEY: 'The private key of the wallet that pays or signs.',
  ESCROW: "The ledger's escrow address, from a source that you trust. `purchase buy` needs it.",
  HOME: "The absolute path of a coding agent's local store. Unset, it is `~/.counterfoil-agent`.",
  LEARN_JOB:
    'The job whose lessons `learn hook` and `learn inject` give. Unset, the hook does nothing.',
  LEARN_CHECK: 'The check that judges the turn.',
  LEARN_MODEL: 'The model that takes the turn, for `learn report`.',
  LEARN_FAMILY: "That model's family.",
  PACKAGE: 'In the example workflow, the package that is installed.',
};
