import { z } from 'zod';
import { runSummary } from './ci-runs.js';
import { modelFindings } from './model-findings.js';

export const verdict = z.enum(['SUPPORTED', 'CONTRADICTED', 'NOT_CHECKED']);
export type Verdict = z.infer<typeof verdict>;

export const evidenceClass = z.enum([
  'computed',
  'platform-reported',
  'model-judged',
  'self-reported',
]);
export type EvidenceClass = z.infer<typeof evidenceClass>;

/** Offsets in UTF-16 code units into the text as it was sent; `end` is exclusive. */
export const span = z.object({ start: z.int(), end: z.int() });
export type Span = z.infer<typeof span>;

export const claim = z.object({
  text: z.string(),
  span: span.optional(),
  verdict,
  reason: z.string().describe('A stable code that says what decided the verdict.'),
  detail: z.string().describe('The same in a sentence.'),
  evidence: z.record(z.string(), z.json()).optional(),
});
export type Claim = z.infer<typeof claim>;

export const checkResult = z.object({
  verdict,
  evidenceClass,
  claims: z.array(claim).describe('Text that could not be read is listed too, as NOT_CHECKED.'),
  run: runSummary.optional().describe('For ci-run, what GitHub reports of the run itself.'),
  ...modelFindings,
  doesNotProve: z.array(z.string()),
});
export type CheckResult = z.infer<typeof checkResult>;

/** The reason given when a check could not run, through no fault of what was sent. */
export const OUTAGE_REASON = 'checker_unavailable';

/** Whether the same check may reach a verdict later, as opposed to being uncheckable as it stands. */
export const isOutage = ({ verdict, claims }: Pick<CheckResult, 'verdict' | 'claims'>): boolean =>
  verdict === 'NOT_CHECKED' && claims.some(({ reason }) => reason === OUTAGE_REASON);
