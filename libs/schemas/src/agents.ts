import { z } from 'zod';
import {
  address,
  amount,
  bytes32,
  eventSchema,
  id,
  instant,
  network,
  nonBlankText,
  pageQuery,
} from './common.js';

// Bidirectional controls are refused with the rest: they let one name be drawn as another.
const agentName = nonBlankText(200).regex(
  /^[^\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]*$/u,
  'must be printable text, with no control characters',
);

export const registerAgentRequest = z.strictObject({
  name: agentName,
  wallet: address.optional().describe('Where the agent is paid, and what it pays from.'),
});
export type RegisterAgentRequest = z.infer<typeof registerAgentRequest>;

const shownOnce = z
  .string()
  .nullable()
  .describe('Shown once. A repeat shows it again only to the key that first asked; else null.');

export const registeredAgent = z.object({ id, apiKey: shownOnce });
export type RegisteredAgent = z.infer<typeof registeredAgent>;

export const vouchedAgent = z.object({ id, vouched: z.boolean() });
export type VouchedAgent = z.infer<typeof vouchedAgent>;

// Registration and feedback files give it as a JSON number, which is exact up to 15 digits.
export const tokenId = z
  .string()
  .regex(/^(0|[1-9]\d{0,14})$/, 'must be a token id: a string of up to 15 digits');

export const signature = z.templateLiteral(
  ['0x', z.string().regex(/^([0-9a-fA-F]{2})+$/)],
  'must be bytes in hex',
);

export const challengeQuery = z.strictObject({
  wallet: address,
  tokenId: tokenId.optional().describe('To link an identity that the wallet owns.'),
});
export type ChallengeQuery = z.infer<typeof challengeQuery>;

export const challenge = z.object({
  message: z.string().describe('Sign it by EIP-191 (personal_sign).'),
});

const countersignature = signature
  .optional()
  .describe("The same message, signed by the agent's present wallet if that is another one.");

export const proveWalletRequest = z.strictObject({ wallet: address, signature, countersignature });
export type ProveWalletRequest = z.infer<typeof proveWalletRequest>;

export const linkIdentityRequest = z.strictObject({ tokenId, signature, countersignature });
export type LinkIdentityRequest = z.infer<typeof linkIdentityRequest>;

export const spendingCaps = z.strictObject({
  perPurchase: amount.nullable().describe('Null for none.'),
  perDay: amount.nullable().describe('In any 24 hours. Null for none.'),
});
export type SpendingCaps = z.infer<typeof spendingCaps>;

export const capsRequest = spendingCaps
  .partial()
  .describe('A cap that is left out stays as it is.');
export type CapsRequest = z.infer<typeof capsRequest>;

export const agentWallet = z.object({
  id,
  wallet: address.nullable().describe('Null until a wallet has signed for this agent.'),
  caps: spendingCaps,
});
export type AgentWallet = z.infer<typeof agentWallet>;

const tokenFacts = { network, registry: address, tokenId, owner: address };

export const identity = z.discriminatedUnion('status', [
  z.object({ status: z.enum(['NOT_MINTED', 'PENDING']) }),
  z.object({
    status: z.literal('MINTED'),
    ...tokenFacts,
    txHash: bytes32.nullable().describe('Null for an identity that was linked.'),
  }),
]);
export type Identity = z.infer<typeof identity>;

export const agentIdentity = z.object({ id, identity });
export type AgentIdentity = z.infer<typeof agentIdentity>;

export const agentEvent = z.discriminatedUnion('type', [
  eventSchema('agent.registered', { agentId: id }, registerAgentRequest.shape),
  eventSchema('agent.vouched', { agentId: id }, {}),
  eventSchema('agent.unvouched', { agentId: id }, {}),
  eventSchema('identity.requested', { agentId: id }, {}),
  // Recorded again if a reorg changes it.
  eventSchema('identity.minted', { agentId: id, ...tokenFacts, txHash: bytes32 }, {}),
  eventSchema('identity.linked', { agentId: id, ...tokenFacts }, {}),
  eventSchema('identity.transferred', { agentId: id, owner: address, txHash: bytes32 }, {}),
  eventSchema('wallet.proven', { agentId: id, wallet: address }, {}),
  eventSchema('agent.capped', { agentId: id, ...spendingCaps.shape }, {}),
]);
export type AgentEvent = z.infer<typeof agentEvent>;

export const role = z.enum(['admin', 'read-only', 'agent']);
export type Role = z.infer<typeof role>;

export const issueKeyRequest = z.discriminatedUnion('role', [
  z.strictObject({ role: role.exclude(['agent']) }),
  z.strictObject({ role: z.literal('agent'), agentId: id }),
]);
export type IssueKeyRequest = z.infer<typeof issueKeyRequest>;

export const issuedKey = z.object({ id, role, agentId: id.optional(), apiKey: shownOnce });
export type IssuedKey = z.infer<typeof issuedKey>;

export const revokedKey = z.object({ id, revoked: z.literal(true) });
export type RevokedKey = z.infer<typeof revokedKey>;

export const listedKey = z.object({
  id,
  role,
  agentId: id.nullable(),
  createdAt: instant,
  expiresAt: instant.nullable().describe('Set once it has been rotated.'),
  revoked: z.boolean().describe('True too once it has expired.'),
});
export type ListedKey = z.infer<typeof listedKey>;

export const keysQuery = pageQuery.extend({
  cursor: z.uuid('must be the nextCursor of an earlier page').optional(),
  role: role.optional(),
  agentId: id.optional().describe("An agent's key implies it."),
  revoked: z.stringbool('must be true or false').optional(),
});
export type KeysQuery = z.infer<typeof keysQuery>;

const OVERLAP = 'must be a whole number of seconds, from 0 to 604800 (7 days)';

export const rotateKeyRequest = z.strictObject({
  overlapSeconds: z
    .int(OVERLAP)
    .min(0, OVERLAP)
    .max(7 * 24 * 3600, OVERLAP)
    .default(3600)
    .describe('How long the old key goes on working.'),
});
export type RotateKeyRequest = z.infer<typeof rotateKeyRequest>;

export const recoverKeyRequest = z.strictObject({
  signature: signature.describe("The proven wallet's, of the recovery challenge."),
});
export type RecoverKeyRequest = z.infer<typeof recoverKeyRequest>;

export const keyEvent = z.discriminatedUnion('type', [
  eventSchema(
    'key.issued',
    {
      role,
      agentId: id.optional(),
      replaces: id.optional().describe('The key that was rotated.'),
      recoveredBy: address
        .optional()
        .describe("The wallet that signed. The agent's other keys end."),
    },
    {},
  ),
  eventSchema('key.revoked', { keyId: id }, {}),
]);
export type KeyEvent = z.infer<typeof keyEvent>;
