import { z } from 'zod';
import { canonicalJson, FormatError, parseStrictJson, sha256Hex } from '#proof';
import { readCommand } from '../consent/index.js';
import { TOOL_PATTERN } from '../guard/index.js';
import { LESSON_STATES, MODES } from '../learn/index.js';
import { NOTE_LIMITS, PROVENANCES } from '../memory/index.js';
import { SECTIONS } from '../profile/index.js';
import { badInput, NAME } from '../store/index.js';

const FORMAT = 'counterfoil-carry-1';

const name = z.string().regex(NAME);
const instant = z.iso.datetime();
const tools = z.array(z.string().regex(TOOL_PATTERN));

/** All that is carried. Parsing drops the rest, so a tree's path or a share flag cannot come along. */
export const cargo = z.object({
  profile: z.partialRecord(z.enum(SECTIONS), z.string()),
  policy: z.object({ allow: tools, ask: tools, deny: tools }).optional(),
  jobs: z.array(z.object({ id: name, mode: z.enum(MODES), statement: z.string() })),
  rulers: z.array(
    z.object({
      id: name,
      kind: z.enum(['check', 'probe']),
      job: name,
      command: z.string().refine((text) => readCommand(text).ok, 'is outside the consent grammar'),
    }),
  ),
  lessons: z.array(
    z.object({
      at: instant,
      job: name,
      check: name.optional(),
      text: z.string(),
      state: z.enum(LESSON_STATES),
      acceptedAt: instant.optional(),
      retiredBecause: z.string().optional(),
      credit: z.string().optional(),
      derivedFrom: z.string().optional(),
    }),
  ),
  notes: z.array(
    z.object({
      at: instant,
      key: name.optional(),
      text: z.string().max(NOTE_LIMITS.text),
      // With no label, nothing says who wrote it.
      provenance: z.enum(PROVENANCES).default('untrusted'),
      source: z.string().max(NOTE_LIMITS.source).default('legacy'),
      document: z.object({ sha256: z.string(), type: z.enum(['text', 'html', 'pdf']) }).optional(),
      releasedBy: z.string().optional(),
    }),
  ),
});
export type Cargo = z.infer<typeof cargo>;

const bundle = z.object({ format: z.literal(FORMAT), sha256: z.string(), cargo: z.unknown() });

export const formatBundle = (carried: Cargo) =>
  `${JSON.stringify({ format: FORMAT, sha256: sha256Hex(canonicalJson(carried)), cargo: carried }, null, 2)}\n`;

function parsed<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw badInput(`it is no carry file: ${issue?.path.join('.') ?? ''} ${issue?.message ?? ''}`);
}

export function parseBundle(text: string): Cargo {
  try {
    const opened = parsed(bundle, parseStrictJson(text));
    const carried = parsed(cargo, opened.cargo);
    if (sha256Hex(canonicalJson(opened.cargo)) === opened.sha256) return carried;
    throw badInput('the carry file has changed since it was exported');
  } catch (error) {
    throw error instanceof FormatError ? badInput(`it is no carry file: ${error.message}`) : error;
  }
}
