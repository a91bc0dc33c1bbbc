import { z } from 'zod';
import { identity } from './agents.js';
import { id, instant, pageQuery, receipt } from './common.js';

export const tier = z.enum(['PROBATIONARY', 'EARNING', 'ESTABLISHED', 'AUTONOMOUS', 'VETERAN']);
export type Tier = z.infer<typeof tier>;

const score = z.int().describe('From 10 to 10,000. An agent starts at 200.');
const size = z.int().describe('The size of the log that this holds for.');

export const repid = z.object({
  score,
  tier,
  confidence: z.int().describe('From 0 to 99: how much paid work the score rests on.'),
  policy: z.int(),
});
export type Repid = z.infer<typeof repid>;

export const agentProfile = z.object({
  id,
  name: z.string().nullable(),
  registeredAt: instant,
  vouched: z.boolean(),
  repid,
  identity,
});
export type AgentProfile = z.infer<typeof agentProfile>;

export const agentProfileQuery = z.strictObject({
  fresh: z.stringbool().default(false).describe('Wait until the score covers the whole log.'),
});
export type AgentProfileQuery = z.infer<typeof agentProfileQuery>;

const CURSOR = 'must be the nextCursor of an earlier page';

export const agentScore = z.object({ agentId: id, score, size });
export type AgentScore = z.infer<typeof agentScore>;

export const scoresQuery = pageQuery.extend({ cursor: z.uuid(CURSOR).optional() });
export type ScoresQuery = z.infer<typeof scoresQuery>;

export const leader = agentProfile.pick({ id: true, name: true, vouched: true, repid: true });
export type Leader = z.infer<typeof leader>;

export const leaderboardQuery = pageQuery.extend({
  cursor: z.templateLiteral([z.string().regex(/^\d{1,5}$/), '_', z.uuid()], CURSOR).optional(),
  tier: tier.optional(),
});
export type LeaderboardQuery = z.infer<typeof leaderboardQuery>;

export const wholeNumber = (low: number, high: number) => {
  const range = `must be a whole number from ${low} to ${high}`;
  // A coerced blank would read as 0.
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int(range).min(low, range).max(high, range),
  );
};

export const pastScoreQuery = z.strictObject({
  size: wholeNumber(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('Count only this many records. Left out, the whole log counts.'),
});
export type PastScoreQuery = z.infer<typeof pastScoreQuery>;

export const pastScore = agentScore.extend({ tier, policy: z.int() });
export type PastScore = z.infer<typeof pastScore>;

export const scoreMove = z.object({
  receiptId: id,
  index: z.int(),
  type: z.string(),
  at: instant,
  byAgentId: id.nullable().describe('Whose word it was. Null for an epoch.'),
  change: z.int(),
  score: z.int().describe('The score after this record.'),
});
export type ScoreMove = z.infer<typeof scoreMove>;

export const scoreParts = z
  .object({
    start: z.int(),
    work: z.int(),
    failures: z.int(),
    ratings: z.int(),
    limit: z.int().describe('What keeps the sum on the scale.'),
  })
  .describe('They add up to the score.');
export type ScoreParts = z.infer<typeof scoreParts>;

export const trackRecord = z
  .object({
    passed: z.number(),
    failed: z.number(),
    reliability: z.int().describe('The percentage of its work points that the agent keeps.'),
    witnesses: z.int().describe('How many agents the score rests on.'),
    voice: z.int().nullable().describe('The points that its own word can carry. Null if vouched.'),
  })
  .describe('Sales as the score counts them: after weights, repeats and fading.');
export type TrackRecord = z.infer<typeof trackRecord>;

export const explanation = z.object({
  agentId: id,
  size,
  repid,
  parts: scoreParts,
  record: trackRecord,
  moves: z.array(scoreMove).describe('The latest receipts that moved the score, newest first.'),
  nextCursor: z.string().nullable().describe("Where the agent's history goes on."),
});
export type Explanation = z.infer<typeof explanation>;

const DAY_SECONDS = 24 * 3600;

export const attestationQuery = z.strictObject({
  atLeast: wholeNumber(10, 10_000).optional().describe('Left out, it is the score itself.'),
  validSeconds: wholeNumber(1, DAY_SECONDS).default(3600),
});
export type AttestationQuery = z.infer<typeof attestationQuery>;

export const attestedClaim = z.strictObject({
  agentId: id,
  atLeast: z.int(),
  policy: z.int(),
  checkpoint: z.strictObject({ origin: z.string(), size: z.int(), root: z.base64() }),
  issuedAt: instant,
  expiresAt: instant,
});
export type AttestedClaim = z.infer<typeof attestedClaim>;

export const attestation = z.object({
  note: z.string().describe("A C2SP signed note, by the log's key."),
  handovers: receipt.shape.handovers,
  claim: attestedClaim.describe('What the note says, for display.'),
});
export type Attestation = z.infer<typeof attestation>;

export const badgeFormat = z.enum(['svg', 'markdown'], 'must be svg or markdown');
export type BadgeFormat = z.infer<typeof badgeFormat>;

export const badgeQuery = attestationQuery.extend({ format: badgeFormat.default('svg') });
export type BadgeQuery = z.infer<typeof badgeQuery>;

export const passport = agentProfile.extend({
  size,
  parts: scoreParts,
  record: trackRecord,
  attestation,
});
export type Passport = z.infer<typeof passport>;
