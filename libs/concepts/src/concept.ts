import { isAlias } from 'yaml';
import { z } from 'zod';
import { okfLimits, type OkfMethod } from '#schemas';
import {
  countLines,
  InvalidConcept,
  parseFrontmatter,
  split,
  withLineFeeds,
} from './frontmatter.js';
import { parseStaleAfter } from './stale-after.js';

/** Where each command keeps its last result. */
export const RESULT_KEYS = { verify: 'x_verification', cite: 'x_citation' } satisfies Record<
  OkfMethod,
  string
>;

const OUR_KEYS = new Set(['verified', ...Object.values(RESULT_KEYS)]);
const KEYS_READ = new Set(['type', 'status', 'stale_after', 'sources', ...OUR_KEYS]);

export interface Source {
  id: string;
  resource: string;
}

export interface Concept {
  path: string;
  text: string;
  data: Record<string, unknown>;
  /** The frontmatter without stamps and results: with the body, it is what a result is about. */
  substance: Record<string, unknown>;
  /** With line feeds, whatever the file has. */
  body: string;
  linesBeforeBody: number;
  title: string | undefined;
  /** Those that have an id, and so can be cited. */
  sources: Source[];
  /** Why it is not checked, if it is of a kind that is not. */
  exemption: string | undefined;
  staleAfter: number | undefined;
}

const word = z.union([z.string(), z.number()], 'must be text').transform(String);
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => [value ?? []].flat(), z.array(item));

const fields = z.object({
  type: z.string('is required').regex(/\S/, 'is required'),
  title: word.optional().catch(undefined),
  status: word.nullish(),
  stale_after: word.nullish(),
  verified: listOf(z.object({}, 'must be a mapping with "by" and "at"')),
  // Only an entry that is cited matters, and one that cannot be followed then fails its claim.
  sources: listOf(
    z
      .object({ id: word, resource: word.catch('') })
      .nullable()
      .catch(null),
  ),
});

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function decode(bytes: Uint8Array): string {
  if (bytes.length > okfLimits.conceptBytes) {
    throw new InvalidConcept('It is larger than the limit of 256 KiB for a concept.');
  }
  try {
    return utf8.decode(bytes);
  } catch {
    throw new InvalidConcept('It is not UTF-8, as OKF requires. Save it as UTF-8.');
  }
}

function readFields(data: Concept['data']): z.infer<typeof fields> {
  for (const key of Object.keys(data)) {
    const meant = key.toLowerCase().replace('-', '_').replace('staleafter', 'stale_after');
    if (meant !== key && KEYS_READ.has(meant)) {
      throw new InvalidConcept(`Write the key "${key}" as "${meant}".`);
    }
  }
  const parsed = fields.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new InvalidConcept(`${String(issue?.path[0])}: ${issue?.message ?? 'is not valid'}.`);
}

function exemptionOf(type: string, status: string): string | undefined {
  if (status.trim().toLowerCase() === 'deprecated') return 'It is deprecated.';
  if (!/^\s*attested[\s_-]*computation\s*$/i.test(type)) return undefined;
  return 'An Attested Computation is checked by running it.';
}

/** Throws `InvalidConcept`. */
export function readConcept(path: string, file: Uint8Array | string): Concept {
  const text = typeof file === 'string' ? file : decode(file);
  const parts = split(text);
  const { data, map } = parseFrontmatter(parts);
  const { type, title, status, stale_after, sources } = readFields(data);
  if (isAlias(map.get('verified', true))) {
    throw new InvalidConcept('verified: is an alias, which a stamp cannot be added to.');
  }
  return {
    path,
    text,
    data,
    substance: Object.fromEntries(Object.entries(data).filter(([key]) => !OUR_KEYS.has(key))),
    body: withLineFeeds(parts.rest).replace(/^.*\n?/, ''),
    linesBeforeBody: countLines(parts.opening + parts.yaml) + 1,
    title,
    sources: sources.filter((source) => source !== null),
    exemption: exemptionOf(type, status ?? ''),
    staleAfter: stale_after ? parseStaleAfter(stale_after) : undefined,
  };
}
