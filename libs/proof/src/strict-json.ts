import { printParseErrorCode, visit, type JSONPath } from 'jsonc-parser';
import { FormatError } from './encoding.js';

export const MAX_JSON_DEPTH = 64;

/** A double tells apart any two decimals that differ within this many digits, and no more. */
const DOUBLE_DIGITS = 17;

export class JsonError extends FormatError {
  constructor(
    readonly code:
      'malformed_json' | 'too_deep' | 'repeated_key' | 'inexact_number' | 'lone_surrogate',
    message: string,
    readonly path: JSONPath = [],
  ) {
    super(message);
  }
}

function significantDigits(literal: string): string {
  const digits = literal.replace(/e.*|[-.]/gi, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
}

/** Why a number would be recorded as something other than what was written, if it would. */
function numberFault(literal: string, value: number): string | undefined {
  if (Number.isSafeInteger(value) && literal === String(value)) return undefined;
  const digits = significantDigits(literal);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    const printsAsWritten = /e/i.test(literal) && digits === significantDigits(String(value));
    return printsAsWritten && Math.abs(value) >= 1e21 ? undefined : 'an integer past 2^53';
  }
  const rounded =
    digits.length > DOUBLE_DIGITS ||
    (digits !== '' && Number.isInteger(value) && digits !== significantDigits(String(value)));
  return rounded ? 'a number with more precision than a double holds' : undefined;
}

/** Throws at anything that JSON.parse would refuse, or alter in silence. */
function refuseLossyJson(text: string, maxDepth: number): void {
  const keysByDepth: (Set<string> | undefined)[] = [];
  const open = (keys: Set<string> | undefined) => {
    if (keysByDepth.push(keys) <= maxDepth) return;
    throw new JsonError('too_deep', `JSON is nested more than ${maxDepth} deep`);
  };
  const close = () => void keysByDepth.pop();
  const refuseLoneSurrogate = (value: string, pathOf: () => JSONPath) => {
    if (value.isWellFormed()) return;
    throw new JsonError('lone_surrogate', 'a lone surrogate is not Unicode text', pathOf());
  };

  visit(
    text,
    {
      onObjectBegin: () => open(new Set()),
      onArrayBegin: () => open(undefined),
      onObjectEnd: close,
      onArrayEnd: close,
      onError(code, _offset, _length, line, column) {
        const place = `line ${line + 1}, column ${column + 1}`;
        throw new JsonError(
          'malformed_json',
          `malformed JSON: ${printParseErrorCode(code)} at ${place}`,
        );
      },
      onObjectProperty(key, _offset, _length, _line, _column, pathOf) {
        refuseLoneSurrogate(key, pathOf);
        const keys = keysByDepth.at(-1);
        if (keys?.has(key)) {
          throw new JsonError('repeated_key', 'a repeated (duplicate) key is ambiguous', [
            ...pathOf(),
            key,
          ]);
        }
        keys?.add(key);
      },
      onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
        if (typeof value === 'string') refuseLoneSurrogate(value, pathOf);
        if (typeof value !== 'number') return;
        const fault = numberFault(text.slice(offset, offset + length), value);
        if (!fault) return;
        throw new JsonError(
          'inexact_number',
          `${fault} would be rounded: send it as a string`,
          pathOf(),
        );
      },
    },
    { disallowComments: true },
  );
}

/** The number of keys in a value, or Infinity if it is nested too deep. */
function countKeys(value: unknown, depthLeft: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depthLeft === 0) return Infinity;
  const members: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let count = members === value ? 0 : members.length;
  for (const member of members) count += countKeys(member, depthLeft - 1);
  return count;
}

/** An escaped surrogate, or a number with an exponent or with 16 digits or more. */
const MAY_BE_LOSSY = /\\u[dD]|(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
/** Matches once for every key, and seldom within a string: not at a plainly escaped quote. */
const KEY_END = /"(?<![^\\]\\")\s*:/g;
/** Only the full scan can stop early in a text that is nothing but nesting. */
const QUICK_UP_TO_LENGTH = 256 * 1024;

/** The value of a text that plainly loses nothing, as most do. Undefined means only "look closer". */
function parseIfPlain(text: string, maxDepth: number): unknown {
  if (text.length > QUICK_UP_TO_LENGTH || MAY_BE_LOSSY.test(text) || !text.isWellFormed()) return;
  try {
    const value: unknown = JSON.parse(text);
    return countKeys(value, maxDepth) === (text.match(KEY_END)?.length ?? 0) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Like JSON.parse, but refuses text whose value would not be what the text says. */
export function parseStrictJson(text: string, maxDepth = MAX_JSON_DEPTH): unknown {
  const plain = parseIfPlain(text, maxDepth);
  if (plain !== undefined) return plain;
  refuseLossyJson(text, maxDepth);
  return JSON.parse(text);
}
