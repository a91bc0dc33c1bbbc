// What the checks that use models report, beside their claims.
import { z } from 'zod';

/** Fit for a public leaf: it names a model or its family, and is no free text. */
export const modelLabel = z
  .string()
  .regex(/^[a-z0-9-]{1,32}$/, 'must be 1 to 32 lower-case letters, digits and hyphens');

export const providerFault = z.enum([
  'unauthorized',
  'no_credit',
  'rate_limited',
  'refused',
  'server_error',
  'timeout',
  'unreachable',
  'empty',
  'malformed',
]);
export type ProviderFault = z.infer<typeof providerFault>;

export const providerFailure = z.object({ provider: z.string(), fault: providerFault });
export type ProviderFailure = z.infer<typeof providerFailure>;

export const usage = z.object({
  inputTokens: z.int(),
  outputTokens: z.int(),
  costMicros: z.int().describe('Millionths of a dollar, where a price is set or reported.'),
});
export type Usage = z.infer<typeof usage>;

export const vote = z.object({
  voter: modelLabel,
  family: modelLabel,
  vote: z.enum(['TRUE', 'FALSE', 'UNSURE', 'NONE']),
  fault: providerFault.optional().describe('Why there is no vote.'),
  latencyMs: z.int(),
  ...usage.shape,
});
export type Vote = z.infer<typeof vote>;

export const quorumFindings = z.object({
  by: z.enum(['arithmetic', 'votes', 'skipped']).describe('With skipped, nothing was asked.'),
  votes: z.array(vote).describe('The last of each family is the one that counts.'),
});
export type QuorumFindings = z.infer<typeof quorumFindings>;

export const laneName = z.enum([
  'grounded',
  'semantic',
  'live',
  'deep',
  'market',
  'literature',
  'documents',
]);
export type LaneName = z.infer<typeof laneName>;

export const claimType = z.enum(['factual', 'statistical', 'causal', 'predictive', 'opinion']);
export type ClaimType = z.infer<typeof claimType>;

export const stance = z.enum(['support', 'refute', 'mixed', 'insufficient']);
export type Stance = z.infer<typeof stance>;

export const truthLabel = z.enum([
  'SUPPORTED',
  'LIKELY_TRUE',
  'DISPUTED',
  'LIKELY_FALSE',
  'REFUTED',
  'LEANS_TRUE',
  'UNSETTLED',
  'LEANS_FALSE',
  'INSUFFICIENT_EVIDENCE',
  'NOT_VERIFIABLE',
]);
export type TruthLabel = z.infer<typeof truthLabel>;

const percent = z.int().min(0).max(100);

export const truthScore = z.object({
  label: truthLabel,
  score: percent.describe('About the claim: above 50 leans true.'),
  confidence: percent.describe(
    'About the check: how far to trust the score. At 0 there is no score.',
  ),
});
export type TruthScore = z.infer<typeof truthScore>;

export const quotedEvidence = z.object({
  quote: z.string().describe('As the source has it.'),
  title: z.string(),
  url: z.string().optional().describe('Always http or https.'),
  source: z.int().describe('Quotes from one source, or from copies of it, share this number.'),
});
export type QuotedEvidence = z.infer<typeof quotedEvidence>;

export const laneFindings = z.object({
  lane: laneName,
  status: z.enum(['used', 'inconclusive', 'unquoted', 'empty', 'failed', 'not_configured']),
  detail: z.string().describe("The judge's reason, or why the lane is silent."),
  stance: stance.optional(),
  p: z.number().optional().describe("The judge's probability that the claim is true."),
  strength: z.number().optional().describe('After the challenge, the cap on markets and copies.'),
  challenge: z.object({ broken: z.boolean(), reason: z.string() }).optional(),
  quotes: z.array(quotedEvidence),
  discardedQuotes: z.int().describe('Those that are not in the source that they cite.'),
});
export type LaneFindings = z.infer<typeof laneFindings>;

export const subClaimRating = z.enum(['supported', 'refuted', 'unsupported']);
export type SubClaimRating = z.infer<typeof subClaimRating>;

export const truthFindings = truthScore.extend({
  claimType,
  readout: z.string(),
  independentSources: z.int().describe('How many are quoted for the side that the score leans to.'),
  lanes: z.array(laneFindings),
  subClaims: z.array(
    z.object({ text: z.string(), rating: subClaimRating, quote: quotedEvidence.optional() }),
  ),
  usage,
});
export type TruthFindings = z.infer<typeof truthFindings>;

export const citationFindings = z.object({
  finding: z.enum(['supports', 'contradicts', 'related_only', 'no_evidence', 'unverifiable']),
  quote: z.string().optional().describe('The words of the source that the finding rests on.'),
  reason: z.string().optional().describe("The judge's own words."),
});
export type CitationFindings = z.infer<typeof citationFindings>;

export const modelFindings = {
  quorum: quorumFindings.optional(),
  truth: truthFindings.optional().describe('For evidence, once the claim could be structured.'),
  citation: citationFindings.optional(),
  scrubbed: z
    .array(z.string())
    .optional()
    .describe('The kinds of secret or personal data that were withheld from the providers.'),
};
