import { ground } from '../quote/ground.js';
import type { Source } from '../quote/source.js';

/** Anything shorter turns up in most pages by chance. */
const MIN_QUOTE_CHARACTERS = 12;

/** A judge's quote in the source's own words, if the `quote` method finds it there. */
export function foundIn(source: Source, quote: string): string | undefined {
  const { verdict, evidence } = ground({ quote }, source, { minCharacters: MIN_QUOTE_CHARACTERS });
  return verdict === 'SUPPORTED' ? (evidence?.sourceText as string) : undefined;
}
