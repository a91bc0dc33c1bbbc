// A file's lines from either end, in bounded memory. Each gives the pieces between newlines, so
// a file that ends in a newline ends in an empty piece. A file that is not there has none.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from './errors.js';

const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

function* chunksOf(path: string, order: 'forward' | 'backward'): Generator<Buffer> {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return;
  try {
    const { size } = fstatSync(fd);
    for (let done = 0; done < size; done += CHUNK_BYTES) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - done));
      const position = order === 'forward' ? done : size - done - chunk.length;
      yield chunk.subarray(0, readSync(fd, chunk, { position }));
    }
  } finally {
    closeSync(fd);
  }
}

export function* linesOf(path: string): Generator<Buffer> {
  let pieces: Buffer[] = [];
  for (let chunk of chunksOf(path, 'forward')) {
    for (let end; (end = chunk.indexOf(NEWLINE)) >= 0; chunk = chunk.subarray(end + 1)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)]);
      pieces = [];
    }
    pieces.push(chunk);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces);
}

export function* linesFromEnd(path: string): Generator<Buffer> {
  let pieces: Buffer[] = [];
  for (let chunk of chunksOf(path, 'backward')) {
    for (let start; (start = chunk.lastIndexOf(NEWLINE)) >= 0; chunk = chunk.subarray(0, start)) {
      yield Buffer.concat([chunk.subarray(start + 1), ...pieces.reverse()]);
      pieces = [];
    }
    pieces.push(chunk);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces.reverse());
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The JSON object on a line: null if the line is blank, and undefined if it holds anything else. */
export function objectOn(line: Buffer): Record<string, unknown> | null | undefined {
  const text = line.toString().trim();
  if (text === '') return null;
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
