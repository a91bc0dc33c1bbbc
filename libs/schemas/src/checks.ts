import { z } from 'zod';
import { checkedDelivery, checkInput, checkMethod, evidenceCheck } from './check-methods.js';
import { repositoryPattern, runEvidence } from './ci-runs.js';
import { eventSchema, id, instant, moment, pageQuery } from './common.js';
import { laneName, truthScore, vote } from './model-findings.js';
import {
  checkSubject,
  comparisonEvent,
  comparisonOutcome,
  documentEvent,
  documentsGrantEvent,
  trackingEvent,
} from './models.js';
import { transcript } from './transcripts.js';
import { checkResult, evidenceClass, verdict } from './verdicts.js';

const [firstMethod, ...otherMethods] = checkInput.options;
export const checkRequest = z.discriminatedUnion('method', [
  firstMethod.extend(checkSubject),
  ...otherMethods.map((method) => method.extend(checkSubject)),
]) as unknown as z.ZodType<CheckRequest>;
export type CheckRequest = z.infer<typeof checkInput> & { agentId?: string };

const checkFacts = {
  method: checkMethod,
  verdict,
  evidenceClass,
  agentId: id.nullable(),
  purchaseId: id.optional().describe('The purchase whose delivery was checked.'),
  trackedId: id.optional().describe('The tracked claim that was checked again.'),
  truth: truthScore.optional(),
};

export const checkSummary = z.object({ id, at: instant, ...checkFacts });
export type CheckSummary = z.infer<typeof checkSummary>;

const findings = checkResult.omit({ verdict: true, evidenceClass: true });

export const checkView = checkSummary
  .extend({
    ...findings.partial().shape,
    verdict: verdict.nullable().describe('Null while an evidence check is still running.'),
    truth: checkResult.shape.truth
      .unwrap()
      .partial()
      .extend(truthScore.shape)
      .optional()
      .describe('The label, score and confidence are public.'),
  })
  .describe('The claims quote what was checked, so only those who may read the content get them.');
export type CheckView = z.infer<typeof checkView>;

const WAIT = 'must be a whole number of seconds, from 0 to the limit of 60';

export const waitQuery = z.strictObject({
  wait: z.coerce
    .number(WAIT)
    .int(WAIT)
    .min(0, WAIT)
    .max(60, WAIT)
    .optional()
    .describe('How many seconds to wait for a verdict that is pending.'),
});
export type WaitQuery = z.infer<typeof waitQuery>;

export const comparisonView = z.object({
  id,
  at: instant,
  first: checkView,
  second: checkView,
  outcome: comparisonOutcome.nullable().describe('Null until both checks have ended.'),
});
export type ComparisonView = z.infer<typeof comparisonView>;

export const checksQuery = pageQuery.extend({
  agentId: id.optional(),
  method: checkMethod.optional(),
  verdict: verdict.optional(),
  from: moment.optional().describe('At or after this time. A date means its start in UTC.'),
  to: moment.optional().describe('Before this time.'),
});
export type ChecksQuery = z.infer<typeof checksQuery>;

/** All that a verdict was reached from, so that it can be reached again offline. */
export const checkBasis = z.object({
  input: checkInput.optional(),
  delivery: checkedDelivery.optional(),
  evidence: runEvidence.optional(),
  transcript: transcript.optional(),
  stopped: z
    .enum(['too_costly', 'unavailable'])
    .optional()
    .describe('Why the method never finished.'),
});
export type CheckBasis = z.infer<typeof checkBasis>;

export const checkEvent = eventSchema(
  'check.recorded',
  { ...checkFacts, votes: z.array(vote).optional() },
  { ...checkBasis.shape, ...findings.shape },
);
export type CheckEvent = z.infer<typeof checkEvent>;

export const checkStep = z.enum(['structure', ...laneName.options, 'sub-claims', 'calibration']);
export type CheckStep = z.infer<typeof checkStep>;

const progress = { step: checkStep, status: z.enum(['done', 'empty', 'failed']) };

/** The data of a `step` event, in the stream of a check's progress. */
export const checkProgress = z.object({ at: instant, ...progress });
export type CheckProgress = z.infer<typeof checkProgress>;

const ofQueued = { checkId: id, agentId: id.nullable(), trackedId: id.optional() };

export const queuedCheckEvent = z.discriminatedUnion('type', [
  eventSchema('check.requested', ofQueued, { input: evidenceCheck }),
  eventSchema('check.progressed', { ...ofQueued, ...progress }, { outcome: z.unknown() }),
  // A type of its own, so that the queue's view need not read every `check.recorded`.
  eventSchema('check.finished', { ...ofQueued, outage: z.boolean() }, {}),
]);
export type QueuedCheckEvent = z.infer<typeof queuedCheckEvent>;

export const repositoryGrant = z.strictObject({
  repositories: z
    .array(repositoryPattern)
    .max(100, 'A grant is limited to 100 repositories')
    .describe('Replaces the earlier list. An empty one withdraws all access.'),
});
export type RepositoryGrant = z.infer<typeof repositoryGrant>;

export const grantEvent = eventSchema(
  'repositories.granted',
  { agentId: id },
  repositoryGrant.shape,
);
export type GrantEvent = z.infer<typeof grantEvent>;

export const checkingEvent = z.discriminatedUnion('type', [
  checkEvent,
  queuedCheckEvent,
  grantEvent,
  trackingEvent,
  comparisonEvent,
  documentEvent,
  documentsGrantEvent,
]);
