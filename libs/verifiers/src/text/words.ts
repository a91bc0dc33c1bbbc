export const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** The places of the pieces that share the most with the claim, rare words counting for more. */
export function mostRelevant(pieces: string[], claim: string, count: number): number[] {
  const sought = new Set(wordsOf(claim));
  const shared = pieces.map((piece) => [...new Set(wordsOf(piece).filter((w) => sought.has(w)))]);
  const holders = new Map<string, number>();
  for (const word of shared.flat()) holders.set(word, (holders.get(word) ?? 0) + 1);
  const rarity = (word: string) => Math.log(1 + pieces.length / (holders.get(word) ?? 1));
  return shared
    .map((words, at) => ({ at, score: words.reduce((sum, word) => sum + rarity(word), 0) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ at }) => at)
    .sort((a, b) => a - b);
}
