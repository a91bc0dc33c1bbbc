import { getDomain } from 'tldts';
import type { Passage } from '#schemas';
import { wordsOf } from '../text/words.js';
import type { Quoted } from './quotes.js';

const SHINGLE_WORDS = 5;
/** One text is a copy of another if this share of the shorter one's phrases is in both. */
const COPIED_SHARE = 0.5;

function shinglesOf(text: string): Set<string> {
  const words = wordsOf(text);
  const count = Math.max(1, words.length - SHINGLE_WORDS + 1);
  return new Set(
    Array.from({ length: count }, (_, at) => words.slice(at, at + SHINGLE_WORDS).join(' ')),
  );
}

function overlaps(one: Set<string>, other: Set<string>): boolean {
  const shared = [...one].filter((shingle) => other.has(shingle)).length;
  return shared >= COPIED_SHARE * Math.min(one.size, other.size);
}

/** A paper or document is its own origin. All the pages of a site have one. */
function originsOf({ url, work }: Passage): string[] {
  const doi = /\b10\.\d{4,9}\/[^?#\s]+/.exec(work ?? url ?? '')?.[0].toLowerCase();
  const site = url && (getDomain(url) ?? URL.parse(url)?.hostname);
  return [work ?? site ?? '', ...(doi ? [doi] : [])];
}

/** Numbers the sources from 1. Quotes with one origin, one wording or copied pages share a number. */
export function numberSources(quotes: Quoted[]): Map<Quoted, number> {
  const prints = quotes.map((quoted) => ({
    quoted,
    origins: originsOf(quoted.passage),
    page: shinglesOf(quoted.passage.text),
    words: shinglesOf(quoted.quote),
  }));
  type Print = (typeof prints)[number];
  const areOne = (one: Print, other: Print) =>
    one.origins.some((origin) => other.origins.includes(origin)) ||
    overlaps(one.page, other.page) ||
    overlaps(one.words, other.words);

  const numbers = new Map<Quoted, number>();
  let count = 0;
  for (const first of prints) {
    if (numbers.has(first.quoted)) continue;
    count++;
    // A Set is walked as it grows, so a copy of a copy is reached too.
    const group = new Set([first]);
    for (const member of group) {
      numbers.set(member.quoted, count);
      for (const other of prints) if (!group.has(other) && areOne(member, other)) group.add(other);
    }
  }
  return numbers;
}
