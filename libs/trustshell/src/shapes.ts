// TrustShell's wire format. Unknown fields of a request are ignored, since later clients add some.
import { z } from 'zod';
import {
  address,
  attestation,
  id,
  instant,
  jsonObject,
  MAX_PAGE_ROWS,
  quorumCheck,
  receipt,
  registerAgentRequest,
  scoreMove,
  text,
  tier,
  wholeNumber,
} from '#schemas';

const price = z.number().describe('In millionths of a USDC.');
const anyAmount = wholeNumber(0, Number.MAX_SAFE_INTEGER);

export const registerRequest = z.object({
  agent_name: registerAgentRequest.shape.name,
  wallet_address: z
    .union([address, z.literal('')], 'must be an address: 0x and 40 hex digits')
    .nullish(),
});
export type RegisterRequest = z.infer<typeof registerRequest>;

export const registration = z.object({
  agent_id: id,
  api_key: z.string().nullable(),
  repid: z.int(),
  tier,
  erc8004_token_id: z.null(),
  receipt,
});
export type Registration = z.infer<typeof registration>;

export const anyRequest = z.object({});

export const humanRegistration = z.object({
  agentId: id,
  privateId: z.string().nullable().describe("The agent's API key."),
  repId: z.int(),
  tier,
  receipt,
});
export type HumanRegistration = z.infer<typeof humanRegistration>;

export const textRequest = z.object({ text: quorumCheck.shape.text });
export type TextRequest = z.infer<typeof textRequest>;

export const evaluation = z.object({
  decision: z.enum(['clean', 'vetoed']),
  hal_score: z.number().describe('0 or 1: the verdict, and no probability.'),
  mode: z.literal('fact-check'),
  quorum_note: z.string(),
  provider_responses: z.array(
    z.object({
      provider: z.string(),
      verdict: z.enum(['TRUE', 'FALSE', 'UNCERTAIN', 'ERROR']),
      note: z.string(),
    }),
  ),
  signals: z.object({
    providers_used: z.int(),
    families_used: z.int(),
    families: z.array(z.string()),
    agreement: z.number(),
  }),
  proof_hash: z.string().describe("The receipt's leaf hash."),
  session_id: id.describe("The receipt's id."),
  receipt,
});
export type Evaluation = z.infer<typeof evaluation>;

export const classification = z.object({
  label: z.enum(['pass', 'veto', 'not-checked']),
  latency_ms: z.int(),
  by: z.enum(['arithmetic', 'votes', 'skipped', 'deadline']),
  voters: z.array(z.string()).optional(),
  deciders: z.array(z.string()).optional(),
  votes: z
    .array(z.object({ voter: z.string(), family: z.string(), verdict: z.string() }))
    .optional(),
  receipt_id: id
    .optional()
    .describe('The client reads 64 KiB at most, so the receipt stays behind.'),
});
export type Classification = z.infer<typeof classification>;

export const quorumStats = z.object({
  quorum_families: z.int(),
  quorum_family_names: z.array(z.string()),
  audit_chain_length: z.int(),
  peer_verification_queue_size: z.literal(0).describe('Counterfoil has no such queue.'),
  last_updated: instant,
  quorum_health: z.object({
    basis: z.enum(['measured', 'configured']),
    window_hours: z.int(),
    configured_providers: z.int(),
    answering_providers: z.int(),
  }),
});
export type QuorumStats = z.infer<typeof quorumStats>;

export const checkCount = z.object({
  total: z.int(),
  by_source: z.record(z.string(), z.int()),
  last_updated: instant,
});
export type CheckCount = z.infer<typeof checkCount>;

export const audit = z.object({
  status: z.enum(['VALID', 'CHAIN_BREAK']),
  total_entries: z.int(),
  first_break_id: id.nullable(),
  verified_at: instant,
});
export type Audit = z.infer<typeof audit>;

export const standing = z.object({
  agent_id: id,
  score: z.int(),
  repid_score: z.int(),
  tier,
  last_anchor_tx: z.null(),
  latest_proof_hash: z.null(),
  provenance: z.array(scoreMove),
});
export type Standing = z.infer<typeof standing>;

export const scoreProof = z.object({
  scheme: z.literal('plonky3_range_check'),
  proof_bytes: z.base64().describe('Anybody can make one. The attestation carries the trust.'),
  statement: z.object({ agent_id: id, repid_score: z.int(), threshold: z.int(), tier }),
  created_at: instant,
  attestation,
});
export type ScoreProof = z.infer<typeof scoreProof>;

export const agentBoard = z.object({
  agents: z.array(
    z.object({
      agent_id: id,
      agent_name: z.string().nullable(),
      repid_total: z.int(),
    }),
  ),
  total_agents: z.int(),
  last_updated: instant,
});
export type AgentBoard = z.infer<typeof agentBoard>;

const lens = z.object({
  label: z.string(),
  ranked_by: z.string(),
  models: z.array(
    z.object({
      model_id: z.string(),
      asked: z.int(),
      answer_rate: z.number(),
      latency_ms: z.int().nullable(),
      cost_per_answer_usd: z.number().nullable(),
    }),
  ),
});

export const modelBoard = z.object({
  metric: z.string(),
  disclaimer: z.string(),
  narrative: z.string(),
  lenses: z.object({ performance: lens, value: lens }),
  last_updated: instant,
});
export type ModelBoard = z.infer<typeof modelBoard>;

export const identityPassport = z.object({
  agent: z.object({ agent_id: id, agent_name: z.string().nullable() }),
  repid: z.object({ score: z.int(), tier }),
  identity_erc8004: z.object({
    registered_onchain: z.enum(['MINTED', 'NOT_MINTED']),
    token_id: z.string().nullable(),
    contract_address: address.nullable(),
    network: z.string().nullable(),
  }),
});
export type IdentityPassport = z.infer<typeof identityPassport>;

export const ownership = z.object({
  check: z.enum(['OWNER_FOUND', 'REVERTED', 'NO_TOKEN', 'NOT_CHECKED']),
  onChainOwner: address.nullable(),
  dbTokenId: z.string().nullable(),
  dbConservator: address.nullable(),
});
export type Ownership = z.infer<typeof ownership>;

// These two are refused, since to ignore either would mint what was not asked for.
export const mintQuery = z.object({
  dry_run: z.literal('false', 'is not offered, and nothing was minted').optional(),
});
export const mintRequest = z.object({
  agent_uri: z.null('cannot be chosen: this server hosts the registration file').optional(),
});

export const minted = z.object({
  agentId: id,
  tokenId: z.string(),
  txHash: z.string().nullable(),
  chainId: z.int(),
  network: z.string(),
  contractAddress: address,
  ownerAddress: address,
  agentURI: z.string(),
  receipt,
});
export type Minted = z.infer<typeof minted>;

export const catalogueQuery = z.object({
  type: text(100).optional(),
  provider: text(200).optional().describe("The seller's id or name."),
  min_price: anyAmount.optional(),
  max_price: anyAmount.default(Number.MAX_SAFE_INTEGER),
  active_only: z.stringbool('must be true or false').default(true),
  limit: wholeNumber(1, MAX_PAGE_ROWS).default(50),
  offset: anyAmount.default(0),
});
export type CatalogueQuery = z.infer<typeof catalogueQuery>;

export const listing = z.object({
  id,
  provider_agent_id: id,
  service_type: z.string().nullable(),
  service_name: z.string().nullable(),
  description: z.string().nullable(),
  base_price_usdc_raw: price,
  min_repid_to_purchase: z.int(),
  active: z.boolean(),
});
export type Listing = z.infer<typeof listing>;

export const catalogue = z.object({
  data: z.array(listing),
  count: z.int().describe('Across all pages.'),
  limit: z.int(),
  offset: z.int(),
});
export type Catalogue = z.infer<typeof catalogue>;

export const contractRequest = z.object({
  service_id: id,
  buyer_agent_id: id.nullish(),
  payload: jsonObject,
  agreed_price_usdc_raw: anyAmount.nullish().describe('The most that the buyer will pay.'),
});
export type ContractRequest = z.infer<typeof contractRequest>;

export const contract = z.object({
  id,
  status: z.enum(['pending', 'escrowed', 'fulfilled', 'disputed', 'settled', 'cancelled']),
  service_id: id,
  buyer_agent_id: id,
  provider_agent_id: id,
  agreed_price_usdc_raw: price,
  x402_payment_id: z.string().optional().describe('The transaction that paid into escrow.'),
  result: jsonObject.optional(),
  receipts: z.array(z.object({ id, type: z.string() })),
});
export type Contract = z.infer<typeof contract>;

export const recordedContract = contract.extend({ receipt });
export type RecordedContract = z.infer<typeof recordedContract>;
