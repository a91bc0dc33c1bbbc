import { z } from 'zod';
import { eventSchema, id } from './common.js';
import { verdict } from './verdicts.js';

export const okfLimits = {
  files: 5000,
  conceptBytes: 256 * 1024,
  sourceBytes: 5 * 1024 * 1024,
  claims: 500,
  request: {
    /** Fetched from the web. */
    pages: 500,
    /** One for each claim, and one for each concept. */
    records: 1000,
    /** Each check's record holds the whole of its source. */
    sourceLength: 64 * 1024 * 1024,
    /** Of earlier results, read back from the log. */
    recalledLength: 64 * 1024 * 1024,
  },
} as const;

export const okfMethod = z
  .enum(['verify', 'cite'])
  .describe('verify: is each sentence true? cite: does each cited source say so?');
export type OkfMethod = z.infer<typeof okfMethod>;

const bundlePath = z
  .string()
  .max(1024, 'A path is limited to 1,024 characters')
  .refine(
    (path) => path.split('/').every((step) => !['', '.', '..'].includes(step)),
    'must be a path from the root of the bundle, such as "metrics/revenue.md"',
  );

const fileCount = `A request is limited to ${okfLimits.files} files`;

export const bundleFile = z
  .strictObject({
    path: bundlePath,
    text: z.string().optional(),
    base64: z
      .string()
      .regex(/^[A-Za-z0-9+/]*={0,2}$/, 'Write the bytes in base64')
      .optional(),
  })
  .refine(
    ({ text, base64 }) => (text === undefined) !== (base64 === undefined),
    'Give exactly one of text, base64',
  );
export type BundleFile = z.infer<typeof bundleFile>;

export const stampRequest = z.strictObject({
  method: okfMethod,
  files: z.array(bundleFile).min(1, 'Send at least one file').max(okfLimits.files, fileCount),
  only: z
    .array(bundlePath)
    .max(okfLimits.files, fileCount)
    .optional()
    .describe('The concepts to check. The other files then serve only as sources.'),
  all: z.boolean().optional().describe('Also check concepts whose last result still stands.'),
});
export type StampRequest = z.infer<typeof stampRequest>;

export const conceptClaim = z.object({
  text: z.string(),
  line: z.int().describe('In the file as it was sent, from 1.'),
  source: z.string().optional().describe('The id of the source that it cites.'),
  verdict,
  reason: z.string().describe('A stable code that says what decided the verdict.'),
  detail: z.string(),
  checkId: id.optional(),
  label: z.string().optional(),
  truthScore: z.number().optional(),
  confidence: z.number().optional(),
  sources: z.array(z.string()).optional().describe('Where the evidence came from.'),
});
export type ConceptClaim = z.infer<typeof conceptClaim>;

export const conceptReport = z.object({
  path: z.string(),
  outcome: z
    .enum(['checked', 'unchanged', 'skipped', 'invalid', 'interrupted'])
    .describe('interrupted: a checker was missing, down or out of budget.'),
  verdict: verdict.nullable().describe('Null for a concept that is skipped.'),
  stamped: z.boolean(),
  detail: z.string(),
  receiptId: id.nullable(),
  claims: z.array(conceptClaim),
  text: z.string().optional().describe('The whole new file, if it changed. Save it as UTF-8.'),
});
export type ConceptReport = z.infer<typeof conceptReport>;

export const stampedBundle = z.object({ concepts: z.array(conceptReport) });
export type StampedBundle = z.infer<typeof stampedBundle>;

const recordedClaim = conceptClaim.extend({
  basis: z.string().describe('A hash of all that it was judged on, by which a later run knows it.'),
});
export type RecordedClaim = z.infer<typeof recordedClaim>;

export const conceptEvent = eventSchema(
  'concept.checked',
  {
    method: okfMethod,
    verdict,
    complete: z.boolean().describe('False if a cited page or a checker could not be reached.'),
    sha256: z.string().describe('Of the concept, with the salt that its file holds.'),
  },
  {
    path: z.string(),
    salt: z.string(),
    claims: z.array(recordedClaim).describe('Lines count from the start of the body.'),
  },
);
export type ConceptEvent = z.infer<typeof conceptEvent>;
