/** Two texts that fold alike would be read as one. Agents' names are reserved in this form for good. */
export function foldText(text: string): string {
  return (
    text
      .normalize('NFKC')
      .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
      .replace(/\s+/g, ' ')
      .trim()
      // Through upper case, so that ß meets SS and ς meets σ.
      .toLowerCase()
      .toUpperCase()
      .normalize('NFKC')
  );
}

/** A test of whether a text holds every word of a search. */
export function hasWords(search: string): (text: string) => boolean {
  const words = foldText(search).split(' ');
  return (text) => {
    const folded = foldText(text);
    return words.every((word) => folded.includes(word));
  };
}
