import { JsonError, MAX_JSON_DEPTH, parseStrictJson } from '#proof';

/** A receipt wraps what was sent in a few levels of its own. */
const parse = (text: string) => parseStrictJson(text, MAX_JSON_DEPTH + 8);

export type Saved = { line: number } & ({ receipt: unknown } | { fault: string });

function savedAt(line: number, text: string): Saved {
  try {
    // People save whole answers too, which hold the receipt under "receipt" or "data".
    const value = Object(parse(text)) as { leaf?: unknown; receipt?: unknown; data?: unknown };
    if (Array.isArray(value))
      return { line, fault: 'it is a JSON list, and receipts go one to a line' };
    return { line, receipt: 'leaf' in value ? value : (value.receipt ?? value.data ?? value) };
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return { line, fault: error.message };
  }
}

/** The receipts in a file: one to a line if the first line is JSON by itself, and otherwise one in all. */
export function* savedReceipts(file: string): Generator<Saved> {
  const lines = file.split(/\r\n?|\n/);
  const first = lines.find((text) => text.trim());
  if (first === undefined) yield { line: 1, fault: 'the file is empty' };
  else if ('fault' in savedAt(1, first)) yield savedAt(1, file);
  else for (const [place, text] of lines.entries()) if (text.trim()) yield savedAt(place + 1, text);
}
