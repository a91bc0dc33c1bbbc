import type { Cited, LaneTranscript, Passage } from '#schemas';
import { foundIn } from '../models/quoting.js';
import { normalise } from '../quote/normalise.js';

const MAX_POOLED = 16;

export interface Quoted {
  passage: Passage;
  quote: string;
}

/** A judge's quote, if it is in the very passage that it cites. */
export function verified({ passage: number, quote }: Cited, passages: Passage[]): Quoted[] {
  const passage = passages[number - 1];
  if (!passage) return [];
  const found = foundIn({ ...normalise(passage.text), picturePages: [], laidOut: false }, quote);
  return found ? [{ passage, quote: found }] : [];
}

export const quotesOf = ({ ruling, passages }: LaneTranscript): Quoted[] =>
  (ruling?.reply?.quotes ?? []).flatMap((cited) => verified(cited, passages));

/** The passages on which sub-claims are rated: those quoted first. A market's price states no fact. */
export function pooled(lanes: LaneTranscript[]): Passage[] {
  const factual = lanes.filter(({ lane }) => lane !== 'market');
  const quoted = factual.flatMap(quotesOf).map(({ passage }) => passage);
  const all = [...quoted, ...factual.flatMap(({ passages }) => passages)];
  return [...new Map(all.map((passage) => [passage.text, passage])).values()].slice(0, MAX_POOLED);
}
