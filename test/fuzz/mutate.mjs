/** A seeded source of choices (xorshift32). */
export function chooser(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const AWKWARD = [
  ...'\n\r\t\0 +-=/\\"\'`*_~#>|[]{}()<&:;,.!?%^$019ex—−×\ufeff\u200b\u202e\u0085٣²😀',
  ...['\ud800', '\n\n', '\r\n', '\n- ', '\n> ', '<!--', '```', '1e999', '9007199254740993'],
];

/** One to three edits. Now and then one of them repeats a piece until it fills `maxLength`. */
export function mutate({ below, pick }, original, { words = [], maxLength }) {
  let text = original;
  for (let edits = 1 + below(3); edits > 0; edits--) {
    const start = below(text.length + 1);
    const end = start + below(pick([2, 8, 64]));
    const piece = text.slice(start, end);
    const token = pick(words.length > 0 && below(2) ? words : AWKWARD);
    const flooded = pick([piece, token]) || token;
    const replacement =
      below(60) === 0
        ? flooded.repeat(maxLength / flooded.length)
        : pick(['', token, token + piece, piece + piece, piece.toUpperCase()]);
    text = text.slice(0, start) + replacement + text.slice(end);
  }
  return text;
}

const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

/** A copy of some JSON with one member, at any depth, dropped or replaced. */
export function mutateMember(choices, value, limits) {
  const { below, pick } = choices;
  if (typeof value === 'object' && value !== null && Object.keys(value).length > 0 && below(8)) {
    const name = pick(Object.keys(value));
    const member = mutateMember(choices, value[name], limits);
    return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [name]: member });
  }
  if (typeof value === 'string' && below(3)) return mutate(choices, value, limits);
  return below(12) === 0
    ? nested(limits.maxDepth)
    : pick([undefined, null, true, 0, -1, 1.5, 1e300, '', [], {}, [value]]);
}
