import { z } from 'zod';
import { repositoryName, runUrl } from './ci-runs.js';
import { jsonObject } from './common.js';

/** Lengths are in UTF-16 code units, as spans are. */
export const checkLimits = {
  textLength: 256 * 1024,
  expressionLength: 4096,
  sourceLength: 8 * 1024 * 1024,
  quoteLength: 64 * 1024,
  echoLength: 16 * 1024,
  echoes: 32,
  /** The longest text that is put to a model as one claim. */
  claimLength: 1500,
  contextLength: 4000,
} as const;

const textUpTo = (limit: number, name: string) =>
  // Worded only on a refusal: the first use of a locale would add 15 ms to every command.
  z.string().max(limit, {
    error: () => `${name} is limited to ${limit.toLocaleString('en-US')} characters`,
  });

export const modelMethod = z.enum(['quorum', 'evidence', 'citation']);
export type ModelMethod = z.infer<typeof modelMethod>;

export const checkMethod = z.enum([
  'arithmetic',
  'quote',
  'ci-run',
  'json-schema',
  'sha256',
  ...modelMethod.options,
]);
export type CheckMethod = z.infer<typeof checkMethod>;

const prose = textUpTo(checkLimits.textLength, 'A text').describe('Plain text or Markdown.');

export const arithmeticCheck = z.strictObject({ method: z.literal('arithmetic'), text: prose });
export type ArithmeticCheck = z.infer<typeof arithmeticCheck>;

export const arithmeticAcceptance = z.strictObject({
  method: z.literal('arithmetic'),
  decimalPlaces: z
    .int()
    .min(0)
    .max(100)
    .optional()
    .describe('Accept any result that is rounded, and says so, to at least this many places.'),
});
export type ArithmeticAcceptance = z.infer<typeof arithmeticAcceptance>;

export const arithmeticOrder = z.object({
  expression: textUpTo(checkLimits.expressionLength, 'An expression'),
});
export const arithmeticDelivery = z.object({ text: prose });

export const quotedValue = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('number'),
    equals: textUpTo(100, 'A value').regex(
      /^-?\d+(\.\d+)?$/,
      'Write the number as a plain decimal, such as "-1250.50"',
    ),
    unit: textUpTo(40, 'A unit').regex(/\S/, 'A unit cannot be blank').optional(),
  }),
  z.strictObject({ kind: z.literal('date'), equals: z.iso.date('Write the date as YYYY-MM-DD') }),
]);
export type QuotedValue = z.infer<typeof quotedValue>;

const sourceText = textUpTo(checkLimits.sourceLength, 'A source');
const sourceBytes = textUpTo(checkLimits.sourceLength, 'The base64 of a source')
  .regex(/^[A-Za-z0-9+/\r\n]*(?:=[\r\n]*){0,2}$/, 'Write the bytes in base64')
  .describe('Bytes, in base64.');

/** Refines an object to hold just one of these keys. */
const oneOf = (...keys: string[]) =>
  z.refine<Record<string, unknown>>(
    (value) => keys.filter((key) => value[key] !== undefined).length === 1,
    `Give exactly one of ${keys.join(', ')}`,
  );

export const quoteSource = z
  .strictObject({
    text: sourceText.describe('Form feeds separate pages.'),
    html: sourceText,
    pdf: sourceBytes,
  })
  .partial()
  .check(oneOf('text', 'html', 'pdf'));
export type QuoteSource = z.infer<typeof quoteSource>;

const quoteText = textUpTo(checkLimits.quoteLength, 'A quote');
const phrases = (name: string) =>
  z
    .array(textUpTo(checkLimits.echoLength, 'A phrase'))
    .max(checkLimits.echoes, `A check is limited to ${checkLimits.echoes} ${name}`)
    .optional();

const quoteDemands = {
  source: quoteSource,
  page: z.int().min(1).optional().describe('The page that the quote must be on.'),
  value: quotedValue.optional().describe('A number or date that the quote must state.'),
  echoes: phrases('echoes').describe('Template text that the document prints for every reader.'),
};

export const quoteCheck = z.strictObject({
  method: z.literal('quote'),
  quote: quoteText,
  ...quoteDemands,
});
export type QuoteCheck = z.infer<typeof quoteCheck>;

export const quoteAcceptance = z.strictObject({
  method: z.literal('quote'),
  minCharacters: z
    .int()
    .min(4)
    .max(10_000)
    .optional()
    .describe('The shortest quote that is paid for, not counting spaces.'),
});
export type QuoteAcceptance = z.infer<typeof quoteAcceptance>;

/** What is left of a name without its case, separators, plural, and the order and doubling of its letters. */
const skeletonOf = (name: string) =>
  [...new Set(name.toLowerCase().match(/[a-rt-z]/g))].sort().join('');

/** A payload may hold any other keys, but a condition dropped for a slip of the pen would pay for the wrong work. */
function orderOf<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = Object.keys(shape);
  return z.preprocess((payload, context) => {
    const keys = typeof payload === 'object' && payload !== null ? Object.keys(payload) : [];
    for (const key of keys.filter((each) => !names.includes(each))) {
      const meant = names.find(
        (name) => !keys.includes(name) && skeletonOf(name) === skeletonOf(key),
      );
      if (meant)
        context.addIssue({ code: 'custom', path: [key], message: `Write this key as "${meant}"` });
    }
    return payload;
  }, z.object(shape));
}

export const quoteOrder = orderOf({
  ...quoteDemands,
  contains: phrases('phrases').describe('Words that the quote must hold.'),
  maxCharacters: z.int().min(4).max(checkLimits.quoteLength).optional(),
});
export type QuoteOrder = z.infer<typeof quoteOrder>;
export const quoteDelivery = z.object({ quote: quoteText });

export const ciRunCheck = z.strictObject({ method: z.literal('ci-run'), runUrl, text: prose });
export type CiRunCheck = z.infer<typeof ciRunCheck>;

export const ciRunOrder = orderOf({
  repository: repositoryName,
  workflow: z
    .string()
    .regex(
      /^(?:\.github\/workflows\/)?[^/\p{Cc}]{1,250}\.ya?ml$/u,
      'Name the workflow by its file, such as "ci.yml"',
    ),
  commit: z.string().regex(/^[0-9a-f]{40}$/i, 'Write all 40 hex digits of the commit'),
  jobs: z
    .array(z.string().min(1).max(256))
    .max(100)
    .optional()
    .describe('Each must have passed. By default, all of them.'),
  allowPullRequest: z.boolean().optional().describe('Accept a run on a merge with the commit.'),
});
export type CiRunOrder = z.infer<typeof ciRunOrder>;
export const ciRunDelivery = z.object({ runUrl });

const anyValue = z.unknown().refine((value) => value !== undefined, 'Give a JSON value');

export const jsonSchemaOrder = z.object({ schema: jsonObject });
export const jsonSchemaDelivery = z.object({ value: anyValue });
export const jsonSchemaCheck = z.strictObject({
  method: z.literal('json-schema'),
  ...jsonSchemaOrder.shape,
  ...jsonSchemaDelivery.shape,
});
export type JsonSchemaCheck = z.infer<typeof jsonSchemaCheck>;

const content = { text: sourceText.describe('Hashed as UTF-8.'), base64: sourceBytes };

export const sha256Order = z.object({
  sha256: z.string().regex(/^[0-9a-f]{64}$/i, 'Write the digest as 64 hex digits'),
});
export const sha256Delivery = z.object(content).partial().check(oneOf('text', 'base64'));
export const sha256Check = z.strictObject({
  method: z.literal('sha256'),
  ...sha256Order.shape,
  source: sha256Delivery.strict(),
});
export type Sha256Check = z.infer<typeof sha256Check>;

export const claimText = textUpTo(checkLimits.claimLength, 'A claim').regex(
  /\S/,
  'A claim cannot be blank',
);

export const quorumCheck = z.strictObject({ method: z.literal('quorum'), text: prose });
export type QuorumCheck = z.infer<typeof quorumCheck>;

export const quorumOrder = z.object({ question: claimText });
export const quorumDelivery = z.object({ text: prose });

export const evidenceOptions = {
  deep: z.boolean().optional().describe('Add the deep research lane, which is slow and costly.'),
  sources: z
    .array(z.enum(['web', 'documents']))
    .min(1, 'Name web, documents or both')
    .max(2, 'Name web, documents or both')
    .optional()
    .describe("Where to look: the web unless named. The operator's documents need a grant."),
};

const context = textUpTo(checkLimits.contextLength, 'A context')
  .optional()
  .describe('The words around the claim, to settle what "it" means. They are never evidence.');

export const evidenceCheck = z.strictObject({
  method: z.literal('evidence'),
  text: prose,
  context,
  ...evidenceOptions,
});
export type EvidenceCheck = z.infer<typeof evidenceCheck>;

export const citationCheck = z.strictObject({
  method: z.literal('citation'),
  text: prose.describe('The claim that the source is said to state.'),
  context,
  source: quoteSource,
});
export type CitationCheck = z.infer<typeof citationCheck>;

export const checkInput = z.discriminatedUnion('method', [
  arithmeticCheck,
  quoteCheck,
  ciRunCheck,
  jsonSchemaCheck,
  sha256Check,
  quorumCheck,
  evidenceCheck,
  citationCheck,
]);
export type CheckInput = z.infer<typeof checkInput>;

/** The terms on which a service's deliveries are judged. */
export const acceptance = z.discriminatedUnion('method', [
  arithmeticAcceptance,
  quoteAcceptance,
  z.strictObject({ method: z.literal('ci-run') }),
  z.strictObject({ method: z.literal('json-schema') }),
  z.strictObject({ method: z.literal('sha256') }),
  z.strictObject({ method: z.literal('quorum') }),
]);
export type Acceptance = z.infer<typeof acceptance>;

/** A seller's result, with all that it is judged against. */
export const checkedDelivery = z.object({ acceptance, payload: z.unknown(), result: z.unknown() });
export type CheckTask = { input: CheckInput } | z.infer<typeof checkedDelivery>;
