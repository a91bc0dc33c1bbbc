import { JsonError, MAX_JSON_DEPTH, parseStrictJson } from './strict-json.js';

/** A receipt wraps what was sent in a few levels of its own. */
const MAX_RECEIPT_DEPTH = MAX_JSON_DEPTH + 8;

export type SavedReceipt = { line: number } & ({ receipt: unknown } | { fault: string });

/** People save whole answers: a write's has the receipt under "receipt", and a lookup's under "data". */
function receiptIn(saved: unknown): unknown {
  if (typeof saved !== 'object' || saved === null || 'leaf' in saved) return saved;
  if ('receipt' in saved) return saved.receipt;
  return 'data' in saved ? saved.data : saved;
}

function parse(text: string, line: number): SavedReceipt {
  try {
    const saved = parseStrictJson(text, MAX_RECEIPT_DEPTH);
    if (Array.isArray(saved))
      return { line, fault: 'it is a JSON list, and receipts go one to a line' };
    return { line, receipt: receiptIn(saved) };
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return { line, fault: error.message };
  }
}

/** The receipts in a file: one to a line if the first line is JSON by itself, and otherwise one in all. */
export async function* savedReceipts(
  lines: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<SavedReceipt> {
  const document: string[] = [];
  let isJsonLines = false;
  let line = 0;
  for await (const text of lines) {
    line++;
    if (document.length > 0) document.push(text);
    else if (text.trim()) {
      const saved = parse(text, line);
      isJsonLines ||= 'receipt' in saved;
      if (isJsonLines) yield saved;
      else document.push(text);
    }
  }
  if (!isJsonLines)
    yield document.length > 0
      ? parse(document.join('\n'), 1)
      : { line: 1, fault: 'the file is empty' };
}
