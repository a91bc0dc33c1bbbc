// What is built on the checks that use models: tracking, comparing, documents, health and budgets.
import { z } from 'zod';
import { claimText, evidenceOptions } from './check-methods.js';
import { eventSchema, id, instant, nonBlankText, pageQuery, text } from './common.js';
import { modelLabel, providerFault, truthScore, usage } from './model-findings.js';
import { verdict } from './verdicts.js';

export const checkSubject = {
  agentId: id.optional().describe('Whose claim this is. An agent key implies it.'),
};

const DAY_SECONDS = 24 * 3600;

export const trackRequest = z.strictObject({
  text: claimText,
  ...evidenceOptions,
  ...checkSubject,
  everySeconds: z
    .int()
    .min(1)
    .max(365 * DAY_SECONDS, 'is past the limit of 31536000 seconds (365 days)')
    .default(DAY_SECONDS)
    .describe('The pause after each check. An agent may ask for no less than 3600.'),
});
export type TrackRequest = z.infer<typeof trackRequest>;

const reading = {
  checkId: id,
  verdict,
  truth: truthScore.optional(),
  outage: z.boolean().describe('A provider failed, so this says nothing new of the claim.'),
  changed: z.boolean().describe('The verdict differs from the last one that was no outage.'),
};

export const trackedReading = z.object({ at: instant, ...reading });
export type TrackedReading = z.infer<typeof trackedReading>;

export const trackedClaim = z.object({
  id,
  at: instant,
  agentId: id.nullable(),
  status: z.enum(['tracked', 'stopped']),
  everySeconds: z.int(),
  text: z.string().optional().describe('For those who may read it.'),
  latest: trackedReading.nullable().describe('The last reading that was no outage.'),
  runningCheckId: id.nullable(),
  nextCheckAt: instant.nullable(),
});
export type TrackedClaim = z.infer<typeof trackedClaim>;

export const trackedClaimsQuery = pageQuery.extend({
  agentId: id.optional(),
  status: trackedClaim.shape.status.optional(),
});
export type TrackedClaimsQuery = z.infer<typeof trackedClaimsQuery>;

const ofTracked = { trackedId: id, agentId: id.nullable() };

export const trackingEvent = z.discriminatedUnion('type', [
  eventSchema(
    'claim.tracked',
    { agentId: id.nullable(), everySeconds: z.int() },
    { text: claimText, ...evidenceOptions },
  ),
  eventSchema('claim.queued', { ...ofTracked, checkId: id }, {}),
  eventSchema('claim.postponed', { ...ofTracked, until: instant }, {}),
  eventSchema('claim.rechecked', { ...ofTracked, ...reading }, {}),
  eventSchema('claim.changed', { ...ofTracked, checkId: id, from: verdict, to: verdict }, {}),
  eventSchema('claim.untracked', ofTracked, {}),
]);
export type TrackingEvent = z.infer<typeof trackingEvent>;

export const compareRequest = z.strictObject({
  first: claimText,
  second: claimText,
  ...evidenceOptions,
  ...checkSubject,
});
export type CompareRequest = z.infer<typeof compareRequest>;

export const comparisonOutcome = z.object({
  better: z
    .enum(['first', 'second', 'too_close', 'undecided'])
    .describe('Which has the better evidence. It is undecided if either has too little to say.'),
  gap: z.int().nullable().describe('The first score less the second.'),
});
export type ComparisonOutcome = z.infer<typeof comparisonOutcome>;

export const comparisonEvent = eventSchema(
  'comparison.requested',
  { agentId: id.nullable(), firstCheckId: id, secondCheckId: id },
  {},
);
export type ComparisonEvent = z.infer<typeof comparisonEvent>;

const documentContent = {
  title: nonBlankText(300),
  text: nonBlankText(1_000_000),
  url: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .pipe(text(2000))
    .optional()
    .describe('Shown beside quotes, and never fetched.'),
};

export const addDocumentRequest = z.strictObject(documentContent);
export type AddDocumentRequest = z.infer<typeof addDocumentRequest>;

export const documentView = z.object({
  id,
  at: instant,
  title: z.string(),
  url: z.string().optional(),
  characters: z.int(),
});
export type DocumentView = z.infer<typeof documentView>;

export const documentsGrant = z.strictObject({ granted: z.boolean() });
export type DocumentsGrant = z.infer<typeof documentsGrant>;

export const documentEvent = z.discriminatedUnion('type', [
  eventSchema('document.added', {}, documentContent),
  eventSchema('document.removed', { documentId: id }, {}),
]);
export type DocumentEvent = z.infer<typeof documentEvent>;

export const documentsGrantEvent = eventSchema(
  'documents.granted',
  { agentId: id, ...documentsGrant.shape },
  {},
);
export type DocumentsGrantEvent = z.infer<typeof documentsGrantEvent>;

const tally = {
  asked: z.int(),
  answered: z.int().describe('With TRUE, FALSE or UNSURE.'),
  meanLatencyMs: z.int().nullable(),
};

export const quorumHealth = z.object({
  windowHours: z.int(),
  basis: z.enum(['measured', 'configured']).describe('With configured, none was asked lately.'),
  configured: z.int(),
  answering: z.int(),
  families: z.array(modelLabel).describe('Those configured.'),
  canDecide: z.boolean().describe('Two families are configured and, where asked, answering.'),
  voters: z.array(
    z.object({
      voter: modelLabel,
      family: modelLabel,
      ...tally,
      lastFault: providerFault.nullable().describe('Null if it answered when last asked.'),
    }),
  ),
});
export type QuorumHealth = z.infer<typeof quorumHealth>;

export const modelCard = z
  .object({
    family: modelLabel,
    voters: z.array(modelLabel),
    ...tally,
    saidTrue: z.int(),
    saidFalse: z.int(),
    saidUnsure: z.int(),
    agreed: z.int().describe('Votes that made a verdict with another family.'),
    opposed: z.int().describe('Votes of TRUE against FALSE, or FALSE against TRUE.'),
    ...usage.shape,
  })
  .describe('Counts of how a family voted. They do not say whether it was right.');
export type ModelCard = z.infer<typeof modelCard>;

const allowance = z.object({ used: z.int(), limit: z.int() });

export const modelBudget = z.object({
  resetsAt: instant,
  caller: allowance.nullable().describe("Null for the operator's keys, which have no cap."),
  overall: allowance,
});
export type ModelBudget = z.infer<typeof modelBudget>;
