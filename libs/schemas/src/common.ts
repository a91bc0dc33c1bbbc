import { z } from 'zod';

export const MAX_PAGE_ROWS = 200;
export const DEFAULT_PAGE_ROWS = 50;

export const id = z.uuid('must be an id (a UUID)').toLowerCase();

export const address = z.templateLiteral(
  ['0x', z.string().regex(/^[0-9a-fA-F]{40}$/)],
  'must be an address: 0x and 40 hex digits',
);

export const bytes32 = z.templateLiteral(
  ['0x', z.string().regex(/^[0-9a-fA-F]{64}$/)],
  'must be 0x and 64 hex digits',
);

const AMOUNT =
  'must be a string of 1 to 18 digits above zero, in atomic units ("10000" is 0.01 USDC)';
export const amount = z.string(AMOUNT).regex(/^[1-9]\d{0,17}$/, AMOUNT);

export const network = z.enum(['local', 'base-sepolia']);

export const instant = z.iso.datetime();

/** A bound on time in a query. */
export const moment = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error:
    'must be an ISO 8601 date, or a time with its offset, such as 2027-01-31T09:00:00Z (write + as %2B)',
});

/** Kept by reference: a copy made by zod would drop a key named `__proto__`. */
export const jsonObject = z
  .unknown()
  .refine((value) => typeof value === 'object' && value !== null && !Array.isArray(value), {
    error: 'must be a JSON object',
  })
  .meta({ type: 'object' }) as z.ZodType<Record<string, unknown>>;

export const text = (maxLength: number) =>
  z.string().max(maxLength, `is longer than the limit of ${maxLength} characters`);

export const nonBlankText = (maxLength: number) => text(maxLength).regex(/\S/, 'must not be blank');

/** A log index or size in a query. */
export const count = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a whole number')
  .transform(Number)
  .pipe(z.int());

export const emptyRequest = z.strictObject({});

const PAGE_ROWS = `must be a whole number from 1 to the limit of ${MAX_PAGE_ROWS} rows in a page`;

export const pageQuery = z.strictObject({
  limit: z.coerce
    .number(PAGE_ROWS)
    .int(PAGE_ROWS)
    .min(1, PAGE_ROWS)
    .max(MAX_PAGE_ROWS, PAGE_ROWS)
    .default(DEFAULT_PAGE_ROWS),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the nextCursor of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof pageQuery>;

export interface Page<Row> {
  data: Row[];
  nextCursor: string | null;
}

export const receipt = z.object({
  id,
  index: z.int().describe("The record's place in the log, from 0."),
  leaf: z.string().describe('The canonical JSON text that was hashed.'),
  leafHash: z.string().describe('Its RFC 6962 leaf hash, in hex.'),
  proof: z.string().describe('A C2SP tlog-proof: the Merkle path and the signed checkpoint.'),
  handovers: z
    .array(z.string())
    .optional()
    .describe('Signed notes that lead from each earlier signing key to the next.'),
  content: z
    .object({ salt: z.string(), value: z.unknown() })
    .optional()
    .describe('Only for those who may read it.'),
});
export type Receipt = z.infer<typeof receipt>;

export interface Written<Data> {
  data: Data;
  receipt: Receipt;
}

export const readAnswer = <Data extends z.ZodType>(data: Data) => z.object({ data });

export const writeAnswer = <Data extends z.ZodType>(data: Data) => z.object({ data, receipt });

export const pageAnswer = <Row extends z.ZodType>(row: Row) =>
  z.object({ data: z.array(row), nextCursor: z.string().nullable() });

export const problem = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string().describe('A stable name for the cause.'),
  field: z.string().optional().describe('The part of the request at fault.'),
});
export type ProblemDocument = z.infer<typeof problem>;

/** One type of record: its public facts, which hold no free text, and its private content. */
export function eventSchema<
  const Type extends string,
  Facts extends z.ZodRawShape,
  Content extends z.ZodRawShape,
>(type: Type, facts: Facts, content: Content) {
  return z.object({
    type: z.literal(type),
    facts: z.strictObject(facts),
    content: z.strictObject(content),
  });
}
