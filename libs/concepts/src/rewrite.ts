import { stringify } from 'yaml';
import { okfLimits, type ConceptClaim, type OkfMethod } from '#schemas';
import { readConcept, RESULT_KEYS, type Concept } from './concept.js';
import { InvalidConcept, parseFrontmatter, split, type Frontmatter } from './frontmatter.js';
import { inLowerCase, OUR_ACTOR, type Result, type Stamp } from './results.js';
import { appendItems, applyEdits, removeItems, setEntry, type Edit } from './yaml-edits.js';

/** How much of a result goes into the file. The receipt has it all. */
const SHOWN = { claims: 50, sources: 3, characters: 300 };
const WORST_FIRST = ['CONTRADICTED', 'NOT_CHECKED', 'SUPPORTED'];
/** JSON leaves these as they are, and YAML readers refuse them or end a line at them. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export interface NewResult {
  method: OkfMethod;
  result: Result;
  claims: ConceptClaim[];
}

const eventsOf = ({ data }: Concept) => [data.verified ?? []].flat() as { by?: unknown }[];
const isOurs = ({ by }: { by?: unknown }) => typeof by === 'string' && OUR_ACTOR.test(by);
const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Our own entries in a concept's `verified`. */
export const stampsIn = (concept: Concept) => eventsOf(concept).filter(isOurs) as Partial<Stamp>[];

const shortened = (text: string) =>
  text.length > SHOWN.characters ? `${text.slice(0, SHOWN.characters).toWellFormed()}…` : text;

function linesOf({ method, result, claims }: NewResult): string {
  const rank = ({ verdict }: ConceptClaim) => WORST_FIRST.indexOf(verdict);
  const shown = new Set(claims.toSorted((a, b) => rank(a) - rank(b)).slice(0, SHOWN.claims));
  const entries = claims
    .filter((claim) => shown.has(claim))
    .map((claim) => ({
      claim: shortened(claim.text),
      verdict: inLowerCase(claim.verdict),
      reason: claim.reason,
      label: claim.label,
      truth_score: claim.truthScore,
      confidence: claim.confidence,
      sources: claim.sources?.slice(0, SHOWN.sources).map(shortened),
      check: claim.checkId,
    }));
  return stringify(
    {
      [RESULT_KEYS[method]]: {
        ...result,
        claims: entries,
        more_claims: claims.length - shown.size || undefined,
      },
    },
    { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true },
  ).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const lineOf = ({ by, at, method, receipt }: Stamp) =>
  `{ by: ${by}, at: ${at}, method: ${method}, receipt: ${receipt} }`;

function edited(text: string, editsFor: (frontmatter: Frontmatter) => Edit[]): string {
  const parts = split(text);
  const edits = editsFor(parseFrontmatter(parts));
  return parts.opening + applyEdits(parts.yaml, edits, parts.lineEnd) + parts.rest;
}

/**
 * The file with just these stamps of ours, and with a new result if there is one. All else stays
 * byte for byte. Throws `InvalidConcept` rather than change what the rest of the YAML means.
 */
export function rewrite(concept: Concept, stamps: Stamp[], latest?: NewResult): string {
  const text = withEdits(concept, stamps, latest);
  if (Buffer.byteLength(text) <= okfLimits.conceptBytes) return text;
  throw new InvalidConcept('With its result, it would pass the limit of 256 KiB for a concept.');
}

function withEdits(concept: Concept, stamps: Stamp[], latest?: NewResult): string {
  let { text } = concept;
  const events = eventsOf(concept);
  try {
    if (!same(stampsIn(concept), stamps)) {
      text = edited(text, (yaml) => removeItems(yaml, 'verified', events.map(isOurs)));
      if (stamps.length > 0) {
        text = edited(text, (yaml) => appendItems(yaml, 'verified', stamps.map(lineOf)));
      }
    }
    if (latest) {
      text = edited(text, (yaml) => setEntry(yaml, RESULT_KEYS[latest.method], linesOf(latest)));
    }
    if (text === concept.text) return text;
    const after = readConcept(concept.path, text);
    const meaning = (of: Concept) => [of.substance, eventsOf(of).filter((one) => !isOurs(one))];
    if (same(meaning(after), meaning(concept)) && same(stampsIn(after), stamps)) return text;
  } catch (error) {
    if (!(error instanceof InvalidConcept)) throw error;
  }
  throw new InvalidConcept(
    'A stamp would change the rest of its frontmatter. Write "verified" and the results without anchors or tags.',
  );
}
