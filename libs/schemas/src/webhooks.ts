import { z } from 'zod';
import type { Leaf } from '#proof';
import {
  count,
  eventSchema,
  id,
  instant,
  jsonObject,
  pageQuery,
  receipt,
  text,
  type Receipt,
} from './common.js';

const MAX_TYPES = 100;
const DAY_SECONDS = 86_400;

const logIndex = z.int('must be a log index').min(0, 'must be a log index');

const TYPE = 'must be a record type such as "check.recorded", or a family such as "purchase.*"';
const typePatterns = z
  .array(
    z
      .string(TYPE)
      .trim()
      .toLowerCase()
      .regex(/^(\*|[a-z0-9_]{1,40}(\.[a-z0-9_-]{1,40}){0,3}(\.\*)?)$/, TYPE),
  )
  .min(1, 'must name a type, or be left out for every type')
  .max(MAX_TYPES, `has more than the limit of ${MAX_TYPES} types`);

/** Whether a type is one of these, or of one of these families. No patterns means every type. */
export function isOfTypes(patterns: readonly string[] | null | undefined, type: string): boolean {
  return (
    patterns?.some((pattern) =>
      pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : pattern === type,
    ) ?? true
  );
}

/** A record as streams and webhooks tell of it. */
export const liveEvent = z.object({
  type: z.string(),
  timestamp: instant.describe('When it was recorded.'),
  data: z.object({
    id,
    index: z.int(),
    stream: z.string(),
    actor: z.string(),
    facts: jsonObject,
  }),
  receipt: receipt.describe('With its content if you may read that, and it is 32 KiB or less.'),
});
export type LiveEvent = z.infer<typeof liveEvent>;

export function liveEventOf(leaf: Leaf, receipt: Receipt): LiveEvent {
  const { type, at, id, index, stream, actor, facts } = leaf;
  return { type, timestamp: at, data: { id, index, stream, actor, facts: { ...facts } }, receipt };
}

export const eventsQuery = z.strictObject({
  from: count
    .optional()
    .describe('The first log index to send. By default, the next to be written.'),
  types: z
    .union([z.string(), z.array(z.string())])
    .transform((lists) => [lists].flat().flatMap((list) => list.split(',')))
    .pipe(typePatterns)
    .optional()
    .describe('Record types or families, with commas between: check.recorded,purchase.*'),
  agentId: id.optional().describe('Only the records that concern this agent.'),
});
export type EventsQuery = z.infer<typeof eventsQuery>;

export const eventType = z.object({
  type: z.string(),
  facts: jsonObject.describe('The JSON Schema of its public facts.'),
  content: jsonObject.describe('The JSON Schema of its private content.'),
});
export type EventType = z.infer<typeof eventType>;

const url = text(2048).trim();
const description = text(500);
const types = typePatterns.nullable().describe('Record types or families. Null is every type.');

const SECRET = 'must be "whsec_" and then 24 to 64 bytes in base64';
export const webhookSecret = z
  .string(SECRET)
  .trim()
  .regex(/^whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/, SECRET)
  .max('whsec_'.length + 88, SECRET);
const ownSecret = webhookSecret
  .optional()
  .describe('A signing secret of your own. By default, one is generated.');

export const createWebhookRequest = z.strictObject({
  url,
  types: types.optional(),
  description: description.optional(),
  agentId: id.optional().describe("Whose endpoint it is. An agent's key implies its agent."),
  from: logIndex.optional().describe('Also send the records from this log index on.'),
  secret: ownSecret,
});
export type CreateWebhookRequest = z.infer<typeof createWebhookRequest>;

export const changeWebhookRequest = z.strictObject({
  url: url.optional(),
  types: types.optional(),
  description: description.optional(),
});
export type ChangeWebhookRequest = z.infer<typeof changeWebhookRequest>;

const OVERLAP = `must be a whole number of seconds from 0 to ${7 * DAY_SECONDS}`;
export const rotateWebhookSecretRequest = z.strictObject({
  overlapSeconds: z
    .int(OVERLAP)
    .min(0, OVERLAP)
    .max(7 * DAY_SECONDS, OVERLAP)
    .default(DAY_SECONDS)
    .describe('For how long deliveries are signed with the earlier secrets too.'),
  secret: ownSecret,
});
export type RotateWebhookSecretRequest = z.infer<typeof rotateWebhookSecretRequest>;

export const replayWebhookRequest = z.strictObject({
  from: logIndex.describe('The first log index to send again.'),
  to: logIndex.optional().describe('The last. By default, the newest.'),
  failedOnly: z.boolean().default(false).describe('Only what has failed and not arrived since.'),
});
export type ReplayWebhookRequest = z.infer<typeof replayWebhookRequest>;

export const webhookStatus = z.enum(['active', 'paused', 'deleted']);
export const pauseReason = z.enum(['requested', 'failing', 'gone', 'key_revoked', 'erased']);
export type PauseReason = z.infer<typeof pauseReason>;

export const webhook = z.object({
  id,
  agentId: id.nullable().describe("Null for the operator's own, which is sent the whole log."),
  url: z.string().nullable().describe('Null once it has been erased.'),
  description: z.string(),
  types: z.array(z.string()).nullable(),
  status: webhookStatus,
  pauseReason: pauseReason.nullable(),
  createdAt: instant,
});
export type Webhook = z.infer<typeof webhook>;

export const webhookWithSecret = webhook.extend({
  secret: z
    .string()
    .nullable()
    .describe('Shown once. A repeat shows it again until it is dropped.'),
});
export type WebhookWithSecret = z.infer<typeof webhookWithSecret>;

export const webhookWithBacklog = webhook.extend({
  pending: z.int().describe('Deliveries still to be tried, counted up to 100,000.'),
  failed: z.int().describe('Deliveries that have used up their attempts, counted likewise.'),
  failingSince: instant.nullable().describe('The first failure since the last success.'),
});
export type WebhookWithBacklog = z.infer<typeof webhookWithBacklog>;

export const webhooksQuery = pageQuery.extend({ agentId: id.optional() });
export type WebhooksQuery = z.infer<typeof webhooksQuery>;

export const attemptOutcome = z.enum(['succeeded', 'failed']);

export const webhookAttempt = z.object({
  index: z.int().describe('The log index of the record that was sent.'),
  messageId: id.describe('Its receipt id, which is the webhook-id header.'),
  type: z.string(),
  attempt: z.int().describe('From 1.'),
  at: instant,
  durationMs: z.int(),
  outcome: attemptOutcome,
  status: z.int().nullable().describe('The HTTP status, if there was an answer.'),
  error: z.string().nullable().describe('Why there was none.'),
  response: z.string().nullable().describe('The start of the answer, for a test event only.'),
  nextAttemptAt: instant.nullable(),
});
export type WebhookAttempt = z.infer<typeof webhookAttempt>;

export const webhookAttemptsQuery = pageQuery.extend({
  outcome: attemptOutcome.optional(),
  index: count.optional().describe('Only the attempts to send the record at this log index.'),
});
export type WebhookAttemptsQuery = z.infer<typeof webhookAttemptsQuery>;

export const webhookDeliveryStatus = z.enum(['pending', 'failed']);

/** A delivery that has not arrived. */
export const webhookDelivery = z.object({
  ...webhookAttempt.pick({ index: true, messageId: true, type: true, nextAttemptAt: true }).shape,
  status: webhookDeliveryStatus,
  attempts: z.int(),
});
export type WebhookDelivery = z.infer<typeof webhookDelivery>;

export const webhookDeliveriesQuery = pageQuery.extend({
  status: webhookDeliveryStatus.optional(),
});
export type WebhookDeliveriesQuery = z.infer<typeof webhookDeliveriesQuery>;

const about = { webhookId: id, agentId: id.nullable() };
/** The key that last chose or confirmed where content is sent. Null for the first admin key. */
const keyId = id.nullable();
const target = { url: z.string(), description: z.string() };

export const webhookEvent = z.discriminatedUnion('type', [
  eventSchema('webhook.created', { ...about, types, keyId, from: z.int().nullable() }, target),
  eventSchema('webhook.changed', { ...about, types, keyId }, target),
  eventSchema('webhook.rotated', { ...about, overlapSeconds: z.int() }, {}),
  eventSchema('webhook.paused', { ...about, reason: pauseReason }, {}),
  eventSchema('webhook.resumed', { ...about, keyId }, {}),
  eventSchema('webhook.deleted', about, {}),
  eventSchema('webhook.tested', about, {}),
  eventSchema(
    'webhook.replayed',
    { ...about, from: z.int(), to: z.int().nullable(), failedOnly: z.boolean() },
    {},
  ),
]);
export type WebhookEvent = z.infer<typeof webhookEvent>;
