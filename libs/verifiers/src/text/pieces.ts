const BREAKS = [/\n\s*\n/g, /[.!?。]\s|\n/g, /\s/g];

/** Where to cut: after the last paragraph, else sentence, else word, that ends in the second half. */
function cutIn(window: string): number {
  const half = window.length >> 1;
  for (const pattern of BREAKS) {
    const last = [...window.slice(half).matchAll(pattern)].at(-1);
    if (last) return half + last.index + last[0].length;
  }
  return window.isWellFormed() ? window.length : window.length - 1;
}

/** Cuts a text into pieces of at most `length` characters. Joined, they are the text again. */
export function piecesOf(text: string, length = 1200): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    const window = text.slice(start, start + length);
    const size = start + length >= text.length ? window.length : cutIn(window);
    pieces.push(window.slice(0, size));
    start += size;
  }
  return pieces;
}
