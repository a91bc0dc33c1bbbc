// All that providers were shown and said during a check. The verdict is a function of this alone.
import { z } from 'zod';
import {
  claimType,
  laneName,
  providerFailure,
  stance,
  subClaimRating,
  usage,
  vote,
} from './model-findings.js';

const exchange = {
  sent: z.string().describe('The claim as the providers saw it.'),
  withheld: z.boolean().describe('Part of the claim itself was scrubbed.'),
  scrubbed: z.array(z.string()),
  missing: z.string().optional().describe('The setting for want of which nothing was asked.'),
  instructs: z.literal(true).optional().describe('The claim addresses a model, so none was asked.'),
};

/** A model's reply, or why there is none. */
const asked = <Reply extends z.ZodType>(reply: Reply) =>
  z.object({ reply: reply.optional(), failure: providerFailure.optional(), usage });

export interface Asked<Reply> {
  reply?: Reply;
  failure?: z.infer<typeof providerFailure>;
  usage: z.infer<typeof usage>;
}

export const ballot = vote.extend({
  model: z.string(),
  lineage: z.array(z.string()).describe('Every family named by the model asked for or served.'),
});
export type Ballot = z.infer<typeof ballot>;

export const quorumTranscript = z.object({
  method: z.literal('quorum'),
  ...exchange,
  ballots: z.array(ballot),
});
export type QuorumTranscript = z.infer<typeof quorumTranscript>;

export const passage = z.object({
  title: z.string(),
  text: z.string(),
  url: z.string().optional(),
  date: z.string().optional(),
  work: z.string().optional().describe('Names a paper or document on a host that holds many.'),
});
export type Passage = z.infer<typeof passage>;

export const structure = z.object({
  claim: z.string(),
  type: claimType,
  checkable: z.boolean(),
  entities: z.array(z.string()),
  subClaims: z.array(z.string()),
  queries: z.array(z.string()),
});
export type Structure = z.infer<typeof structure>;

const cited = z.object({ passage: z.int().describe('Counted from 1.'), quote: z.string() });
export type Cited = z.infer<typeof cited>;

export const laneRuling = z.object({
  stance,
  p: z.number(),
  strength: z.number(),
  reason: z.string(),
  quotes: z.array(cited),
});
export type LaneRuling = z.infer<typeof laneRuling>;

export const challengeRuling = z.object({ broken: z.boolean(), reason: z.string() });

export const laneTranscript = z.object({
  lane: laneName,
  missing: exchange.missing,
  passages: z.array(passage),
  notes: z.array(z.string()).describe("A provider's own answers, which cannot be quoted."),
  screened: z.int().describe('Passages left out because they address instructions to a model.'),
  failures: z.array(providerFailure),
  scrubbed: exchange.scrubbed,
  costMicros: z.int(),
  ruling: asked(laneRuling).optional(),
  challenge: asked(challengeRuling).optional(),
});
export type LaneTranscript = z.infer<typeof laneTranscript>;

export const subClaimRulings = z.object({
  ratings: z.array(z.object({ rating: subClaimRating, evidence: cited.nullish() })),
});
export type SubClaimRulings = z.infer<typeof subClaimRulings>;

export const calibration = z.object({ confidence: z.number(), reason: z.string() });

export const evidenceTranscript = z.object({
  method: z.literal('evidence'),
  ...exchange,
  judge: z.string().optional(),
  scoring: z
    .literal(2)
    .optional()
    .describe('Absent from checks in which a failure could score 50.'),
  structure: asked(structure).optional(),
  lanes: z.array(laneTranscript),
  subClaims: asked(subClaimRulings).optional(),
  calibration: asked(calibration).optional(),
});
export type EvidenceTranscript = z.infer<typeof evidenceTranscript>;

export const citationRuling = z.object({
  stance,
  strength: z.number(),
  reason: z.string(),
  quote: z.string().nullish(),
});

export const attribution = z.object({ states: z.enum(['yes', 'partly', 'no']) });

export const citationTranscript = z.object({
  method: z.literal('citation'),
  ...exchange,
  judge: z.string().optional(),
  shown: z.enum(['all', 'part']).optional().describe('How much of the source the judge read.'),
  unreadable: z.string().optional().describe('Why there was nothing to show it.'),
  ruling: asked(citationRuling).optional(),
  attribution: asked(attribution).optional(),
});
export type CitationTranscript = z.infer<typeof citationTranscript>;

export const transcript = z.discriminatedUnion('method', [
  quorumTranscript,
  evidenceTranscript,
  citationTranscript,
]);
export type Transcript = z.infer<typeof transcript>;
