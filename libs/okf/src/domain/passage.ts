import type { SyntaxNode } from '@lezer/common';

export interface Stretch {
  start: number;
  end: number;
}

/** One or more `[^id]` in a row. */
export interface Citation extends Stretch {
  ids: string[];
}

/** A paragraph, heading or table row. Offsets are into `text`, where all that is not read is blank. */
export interface Passage {
  text: string;
  /** Found only when asked for, which for most text under `cite` is never. */
  sentences: () => Stretch[];
  citations: Citation[];
}

const MARKER = /\[\^([^[\]\s]{1,200})\]/g;
const UNREAD = new Set(['QuoteMark', 'HeaderMark', 'Comment']);
const LITERAL = new Set(['InlineCode', 'Escape', 'Comment']);
const ABBREVIATION = /(?:^|[\s.(])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|No|vs|e\.g|i\.e|cf|approx)\.\s*$/u;
/** The segmenter is quadratic. A longer block is one sentence, and so too long to be checked. */
const MAX_SEGMENTED_LENGTH = 20_000;
/** Stands for what is not read and leaves no gap. */
const BLANK = '\u2060';

const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });

export const wordsOf = (text: string) => text.replaceAll(BLANK, '').replace(/\s+/g, ' ').trim();

function sentencesIn(text: string): Stretch[] {
  const sentences: Stretch[] = [];
  for (const { index: start, segment } of segmenter.segment(text)) {
    const [last, end] = [sentences.at(-1), start + segment.length];
    if (last && ABBREVIATION.test(text.slice(Math.max(last.start, start - 16), start))) {
      last.end = end;
    } else sentences.push({ start, end });
  }
  return sentences;
}

export function readPassage(source: string, block: SyntaxNode): Passage {
  const raw = source.slice(block.from, block.to);
  const shown = raw.replaceAll('\n', ' ').split('');
  const literal = new Uint8Array(raw.length);
  const hide = (from: number, to: number) => shown.fill(BLANK, from - block.from, to - block.from);
  block.cursor().iterate(({ name, from, to, node }) => {
    if (from >= block.to) return false;
    if (LITERAL.has(name)) literal.fill(1, from - block.from, to - block.from);
    if (UNREAD.has(name)) hide(from, to);
    const [open, close] =
      name === 'Link' && node.getChild('URL') ? node.getChildren('LinkMark') : [];
    if (open && close && source[open.to] !== '^') {
      hide(open.from, open.to);
      hide(close.from, to);
    }
    return true;
  });

  const citations: Citation[] = [];
  for (const { 0: marker, 1: id = '', index: start } of raw.matchAll(MARKER)) {
    if (literal[start]) continue;
    const [last, end] = [citations.at(-1), start + marker.length];
    if (last && /^[\s,]*$/.test(raw.slice(last.end, start))) {
      last.ids.push(id);
      shown.fill(BLANK, last.end, end);
      last.end = end;
    } else {
      citations.push({ start, end, ids: [id] });
      shown.fill(BLANK, start, end);
    }
  }

  const text = shown.join('');
  const isWhole = block.name.startsWith('Table') || text.length > MAX_SEGMENTED_LENGTH;
  const sentences = () => (isWhole ? [{ start: 0, end: text.length }] : sentencesIn(text));
  return { text, sentences, citations };
}

/**
 * What each citation answers for: everything since the one before it and, if no other follows in its
 * sentence, the rest of that sentence.
 */
export function citedStretches({ sentences: find, citations }: Passage): Citation[] {
  const sentences = citations.length > 0 ? find() : [];
  let start = 0;
  let sentence = 0;
  return citations.map(({ ids, ...marker }, i) => {
    while ((sentences[sentence]?.end ?? Infinity) < marker.start) sentence++;
    const sentenceEnd = Math.max(sentences[sentence]?.end ?? 0, marker.end);
    const end = (citations[i + 1]?.start ?? Infinity) < sentenceEnd ? marker.end : sentenceEnd;
    const stretch = { start, end, ids };
    start = end;
    return stretch;
  });
}
