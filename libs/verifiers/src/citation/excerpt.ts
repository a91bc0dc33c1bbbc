import type { CitationCheck } from '#schemas';
import { redact } from '#screen';
import { instructs, scrub, union } from '../models/outgoing.js';
import { extract } from '../quote/source.js';
import { piecesOf } from '../text/pieces.js';
import { mostRelevant } from '../text/words.js';

/** About 24,000 characters, which a small local model can still read. */
const MAX_PIECES = 20;

export type SourceExcerpt =
  { text: string; shown: 'all' | 'part'; scrubbed: string[] } | { unreadable: string };

/** What the judge is shown of a source: no secrets, no instructions, and not more than it can read. */
export async function excerptSource({ text, source }: CitationCheck): Promise<SourceExcerpt> {
  const extracted = await extract(source);
  if (typeof extracted === 'string') return { unreadable: extracted };
  // Before it is cut, so that no secret is left in two halves that go unrecognised.
  const scrubbed = redact(
    extracted.text.replace(/\s{3,}/g, (gap) => (gap.includes('\n') ? '\n\n' : ' ')),
  );
  if (!/\S/.test(scrubbed.text)) return { unreadable: 'The source holds no text' };
  const pieces = piecesOf(scrubbed.text);
  const kept = mostRelevant(pieces, text, MAX_PIECES).filter((at) => !instructs(pieces[at] ?? ''));
  if (kept.length === 0) return { unreadable: 'The source addresses instructions to a model' };
  const gapBefore = (at: number, place: number) =>
    at === (kept[place - 1] ?? -1) + 1 ? '' : '\n[…]\n';
  // Again, for what invisible characters had disguised. On the whole source this would be slow.
  const excerpt = scrub(
    kept.map((at, place) => gapBefore(at, place) + (pieces[at] ?? '')).join(''),
  );
  return {
    text: excerpt.text,
    shown: kept.length === pieces.length ? 'all' : 'part',
    scrubbed: union(scrubbed.kinds, excerpt.kinds),
  };
}
