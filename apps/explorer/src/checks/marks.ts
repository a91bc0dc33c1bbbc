import type { Claim } from '#schemas';

export interface Piece {
  text: string;
  /** The place, in the list of claims, of the claim that this piece is. */
  claim?: number;
}

/** Cuts a text at its claims' spans. The pieces always join up to the whole text, even if spans overlap. */
export function cutAtClaims(text: string, claims: Pick<Claim, 'span'>[]): Piece[] {
  const spans = claims
    .flatMap(({ span }, claim) => (span ? [{ ...span, claim }] : []))
    .sort((one, other) => one.start - other.start);
  const pieces: Piece[] = [];
  let reached = 0;
  for (const { start, end, claim } of spans) {
    if (end <= reached) continue;
    const from = Math.max(start, reached);
    pieces.push({ text: text.slice(reached, from) }, { text: text.slice(from, end), claim });
    reached = Math.max(from, end);
  }
  return [...pieces, { text: text.slice(reached) }].filter((piece) => piece.text !== '');
}
