import { canonicalize } from 'json-canonicalize';
import { FormatError } from './encoding.js';

// json-canonicalize leaves an object unsorted if it has a "toJSON" key, and lets a lone surrogate
// through as an escape. Either leaves one of these marks in its output.
const NEEDS_CARE = /"toJSON":|\\ud[89a-f]/;

function canonicalizeByMember(value: unknown): string {
  if (typeof value === 'string' && !value.isWellFormed()) {
    throw new FormatError('a lone surrogate has no canonical form');
  }
  if (value === null || typeof value !== 'object') return canonicalize(value);
  if (Array.isArray(value)) return `[${value.map(canonicalizeByMember).join(',')}]`;
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, member]) => `${canonicalizeByMember(key)}:${canonicalizeByMember(member)}`);
  return `{${members.join(',')}}`;
}

/** Most facts and contents are such, and then plain JSON is already canonical. */
export function isFlatAndSorted(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value?.constructor !== Object) return false;
  let previous = '';
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    const isPlain = typeof member === 'string' || member === undefined || Number.isFinite(member);
    if (!isPlain || key < previous) return false;
    previous = key;
  }
  return true;
}

/** The RFC 8785 text of a JSON value. Members that are `undefined` are left out. */
export function canonicalJson(value: unknown): string {
  const isFlat = isFlatAndSorted(value);
  const text = isFlat ? JSON.stringify(value) : canonicalize(value);
  // Flat text needs care only for an escape, and one character is far quicker to look for.
  if (isFlat && !text.includes('\\')) return text;
  return NEEDS_CARE.test(text) ? canonicalizeByMember(value) : text;
}
