// Each turns a command's operand and options into the request that a server would be sent.

import { extname } from 'node:path';
import { JsonError, parseStrictJson } from '#proof';
import { checkLimits, parseRunUrl } from '#schemas';
import { readBytes, readText } from '../input.js';
import { UsageError } from '../output.js';
import { check, type CheckOptions } from './check.js';

type Operand = string | undefined;

const SOURCE_TYPES = new Map(
  Object.entries({ '.pdf': 'pdf', '.html': 'html', '.htm': 'html', '.xhtml': 'html' }),
);

const MAX_FILE_BYTES = (checkLimits.sourceLength / 4) * 3;

async function readBase64(file: string): Promise<string> {
  const bytes = await readBytes(file);
  if (bytes.length <= MAX_FILE_BYTES) return Buffer.from(bytes).toString('base64');
  throw new UsageError(`${file} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
}

async function readJson(file: string): Promise<unknown> {
  try {
    return parseStrictJson(await readText(file));
  } catch (error) {
    throw error instanceof JsonError ? new UsageError(`${file}: ${error.message}`) : error;
  }
}

async function textOr(text: Operand, file: Operand, option: string): Promise<string> {
  if (text !== undefined && file === undefined) return text;
  if (text === undefined && file !== undefined) return readText(file);
  throw new UsageError(`give the text either on the command line or with ${option}`);
}

export async function ciRun(
  runUrl: Operand,
  options: CheckOptions & { claims?: string; claimsFile?: string },
): Promise<void> {
  const { claims, claimsFile } = options;
  const id = parseRunUrl(runUrl ?? '')?.id ?? 0;
  const text =
    (claims ?? claimsFile) === undefined
      ? `Run ${id} succeeded, and every job passed or was skipped.`
      : await textOr(claims, claimsFile, '--claims-file');
  return check({ method: 'ci-run', runUrl, text }, options);
}

export async function arithmetic(
  claims: Operand,
  options: CheckOptions & { claimsFile?: string },
): Promise<void> {
  const text = await textOr(claims, options.claimsFile, '--claims-file');
  return check({ method: 'arithmetic', text }, options);
}

interface SourceOptions {
  source: string;
  sourceType?: string;
}

async function sourceOf({ source, sourceType }: SourceOptions) {
  const type = sourceType ?? SOURCE_TYPES.get(extname(source).toLowerCase()) ?? 'text';
  return { [type]: await (type === 'pdf' ? readBase64 : readText)(source) };
}

type ClaimOptions = CheckOptions & { claimsFile?: string };

const claimOf = async (claim: Operand, { claimsFile }: ClaimOptions) =>
  (await textOr(claim, claimsFile, '--claims-file')).trim();

export async function quorum(claim: Operand, options: ClaimOptions): Promise<void> {
  return check({ method: 'quorum', text: await claimOf(claim, options) }, options);
}

export async function evidence(
  claim: Operand,
  options: ClaimOptions & { deep?: true; sources?: string[] },
): Promise<void> {
  const { deep, sources } = options;
  return check({ method: 'evidence', text: await claimOf(claim, options), deep, sources }, options);
}

export async function citation(
  claim: Operand,
  options: ClaimOptions & SourceOptions,
): Promise<void> {
  const [text, source] = [await claimOf(claim, options), await sourceOf(options)];
  return check({ method: 'citation', text, source }, options);
}

interface QuoteOptions extends CheckOptions, SourceOptions {
  quoteFile?: string;
  page?: string;
  number?: string;
  unit?: string;
  date?: string;
  echo?: string[];
}

export async function quote(words: Operand, options: QuoteOptions): Promise<void> {
  const { page, number, unit, date, echo } = options;
  if (unit !== undefined && number === undefined) throw new UsageError('--unit needs --number');
  const request = {
    method: 'quote',
    quote: await textOr(words, options.quoteFile, '--quote-file'),
    source: await sourceOf(options),
    ...(page !== undefined && { page: Number(page) }),
    ...(number !== undefined && { value: { kind: 'number', equals: number, unit } }),
    ...(date !== undefined && { value: { kind: 'date', equals: date } }),
    echoes: echo,
  };
  return check(request, options);
}

export async function jsonSchema(
  file: Operand = '-',
  options: CheckOptions & { schema: string },
): Promise<void> {
  const [schema, value] = [await readJson(options.schema), await readJson(file)];
  return check({ method: 'json-schema', schema, value }, options);
}

export async function sha256(
  file: Operand = '-',
  options: CheckOptions & { digest: string },
): Promise<void> {
  const source = { base64: await readBase64(file) };
  return check({ method: 'sha256', sha256: options.digest.trim(), source }, options);
}
