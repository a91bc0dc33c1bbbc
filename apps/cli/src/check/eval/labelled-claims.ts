import { extname } from 'node:path';
import { CsvError, parse } from 'csv-parse/sync';
import { JsonError, parseStrictJson } from '#proof';
import { claimText, jsonObject } from '#schemas';
import { readText } from '../../input.js';
import { UsageError } from '../../output.js';

export interface Labelled {
  place: string;
  claim: string;
  /** Null for a claim that evidence cannot settle, on which any verdict is wrong. */
  label: boolean | null;
}

const spelled = (label: Labelled['label'], spellings: string) =>
  spellings.split(' ').map((spelling) => [spelling, label] as const);
const LABELS = new Map([
  ...spelled(true, 'true yes 1 supported supports'),
  ...spelled(false, 'false no 0 contradicted refuted refutes'),
  ...spelled(null, 'unknown unsure notchecked notenoughinfo'),
]);

type Row = [place: string, fields: [name: string, value: unknown][]];

const HEADER = /(?:^|[,;\t])[ "]*label[ "]*(?:[,;\t]|$)/i;

function tableRows(text: string, isTabbed: boolean): Row[] {
  // A spreadsheet may have a title above its header.
  const all = text.split(/\r\n?|\n/);
  const start = all.findIndex((line) => HEADER.test(line));
  if (start < 0) throw new UsageError('it needs a header row that names "claim" and "label"');
  // Spreadsheets in much of Europe separate a .csv with semicolons.
  const delimiter = isTabbed ? '\t' : (/[,;\t]/.exec(all[start] ?? '')?.[0] ?? ',');
  const rows = parse(all.fill('', 0, start).join('\n'), {
    delimiter,
    info: true,
    relax_quotes: true,
    skip_empty_lines: true,
    relax_column_count: true,
    skip_records_with_empty_values: true,
    trim: !isTabbed,
  }) as unknown as { record: string[]; info: { lines: number } }[];
  const names = rows.shift()?.record ?? [];
  return rows.map(({ record, info: { lines } }) => {
    const place = `line ${lines}`;
    if (record.slice(names.length).some(Boolean))
      throw new UsageError(`${place}: it has more cells than the header; quote the claim`);
    return [place, names.map((name, at) => [name, record[at]])];
  });
}

function parseJson(text: string, place: string): unknown {
  try {
    return parseStrictJson(text);
  } catch (error) {
    throw error instanceof JsonError ? new UsageError(`${place}: ${error.message}`) : error;
  }
}

function jsonRows(text: string): Row[] {
  const row = (place: string, value: unknown): Row => [
    place,
    Object.entries(jsonObject.safeParse(value).data ?? {}),
  ];
  if (text.trimStart().startsWith('['))
    return (parseJson(text, 'the array') as unknown[]).map((one, at) =>
      row(`entry ${at + 1}`, one),
    );
  return text.split(/\r\n?|\n/).flatMap((line, at) => {
    const place = `line ${at + 1}`;
    return line.trim() ? [row(place, parseJson(line, place))] : [];
  });
}

function labelledOf([place, fields]: Row): Labelled {
  const named = (name: string) => fields.filter(([key]) => key.trim().toLowerCase() === name);
  function only(name: string, found = named(name)): unknown {
    if (found.length === 1) return found[0]?.[1];
    throw new UsageError(`${place}: it needs one "${name}", and has ${found.length}`);
  }
  const given = only('claim', named('claim').length > 0 ? named('claim') : named('text'));
  const { data: claim, error } = claimText.safeParse(given);
  if (claim === undefined)
    throw new UsageError(`${place}: claim: ${error.issues[0]?.message ?? ''}`);
  if (claim.includes('\ufffd'))
    throw new UsageError(`${place}: characters were lost in decoding; save the file as UTF-8`);
  const spelling = JSON.stringify(only('label') ?? '');
  const label = LABELS.get(spelling.toLowerCase().replace(/["\s_]|(?<=\w)-/g, ''));
  if (label === undefined)
    throw new UsageError(
      `${place}: the label ${spelling.slice(0, 40)} is not true, false or unknown`,
    );
  return { place, claim: claim.trim(), label };
}

/** Reads the whole file first, so that a fault in its last row costs no request. */
export async function readLabelled(file: string): Promise<Labelled[]> {
  const text = await readText(file);
  const extension = extname(file).toLowerCase();
  try {
    const isTable = ['.csv', '.tsv'].includes(extension);
    const rows = isTable ? tableRows(text, extension === '.tsv') : jsonRows(text);
    if (rows.length === 0) throw new UsageError('it holds no claims');
    return rows.map(labelledOf);
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof CsvError)) throw error;
    throw new UsageError(`${file}: ${error.message}`);
  }
}
