import { z } from 'zod';
import { eventSchema, id, instant, nonBlankText } from './common.js';
import { verdict } from './verdicts.js';

const MAX_TOOLS = 500;
const MAX_COPY_SECONDS = 3600;

const toolNames = z
  .array(
    z
      .string()
      .regex(
        /^(?:[\w.:/-]{1,200}\*?|\*)$/,
        "must be a tool's name, or the start of one followed by *",
      ),
  )
  .max(MAX_TOOLS, `is limited to ${MAX_TOOLS} names`);

const COPY_SECONDS = `must be a whole number from 1 to the limit of ${MAX_COPY_SECONDS}`;
const copySeconds = z.int(COPY_SECONDS).min(1, COPY_SECONDS).max(MAX_COPY_SECONDS, COPY_SECONDS);
export const DEFAULT_COPY_SECONDS = 300;

const role = nonBlankText(200);

export const grantToolsRequest = z.strictObject({
  role,
  tools: toolNames.describe('The tools that it may call. They replace any earlier grant.'),
  ask: toolNames.default([]).describe('The tools that it may call only if a person agrees.'),
  copySeconds: copySeconds
    .default(DEFAULT_COPY_SECONDS)
    .describe('How long a signed copy lasts, and so how long a revocation can take to be felt.'),
});
export type GrantToolsRequest = z.infer<typeof grantToolsRequest>;

export const toolGrant = z.object({
  agentId: id,
  status: z.enum(['none', 'granted', 'revoked']).describe('An erased grant counts as revoked.'),
  role: z.string().nullable(),
  tools: z.array(z.string()),
  ask: z.array(z.string()),
  copySeconds: z.int(),
});
export type ToolGrant = z.infer<typeof toolGrant>;

export const signedToolGrant = z.object({
  note: z.string().describe('A C2SP signed note that holds the grant and when the copy expires.'),
  handovers: z.array(z.string()).describe('Signed notes that lead from each key to the next.'),
});
export type SignedToolGrant = z.infer<typeof signedToolGrant>;

const sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'must be 64 lower-case hex digits');

const commandOutcome = z.strictObject({
  kind: z.literal('command'),
  command: nonBlankText(2048),
  verdict,
  exitCode: z.int().min(0).max(255).nullable(),
  durationMs: z.int().min(0),
  ranAt: instant,
});

const guardLogHead = z.strictObject({
  kind: z.literal('guard-log'),
  entries: z.int().min(1),
  head: sha256.describe('The hash of the last entry, which covers all before it.'),
});

export const selfReportRequest = z.discriminatedUnion('kind', [commandOutcome, guardLogHead]);
export type SelfReportRequest = z.infer<typeof selfReportRequest>;

const selfReportFacts = {
  agentId: id,
  kind: z.enum(['command', 'guard-log']),
  evidenceClass: z.literal('self-reported'),
};

export const selfReport = z.object({ id, ...selfReportFacts });
export type SelfReport = z.infer<typeof selfReport>;

const toolsGranted = eventSchema(
  'tools.granted',
  { agentId: id, copySeconds },
  { role, tools: toolNames, ask: toolNames },
);
const toolsRevoked = eventSchema('tools.revoked', { agentId: id }, {});

// The claimed verdict is content, so that no reader of leaves can take it for a check's.
const outcomeReported = eventSchema('outcome.reported', selfReportFacts, {
  report: selfReportRequest,
});

export const toolEvent = z.discriminatedUnion('type', [
  toolsGranted,
  toolsRevoked,
  outcomeReported,
]);
export type ToolGrantEvent = z.infer<typeof toolsGranted | typeof toolsRevoked>;
export type SelfReportEvent = z.infer<typeof outcomeReported>;
