// The layout of a log as static files: https://c2sp.org/tlog-tiles
import type { Subtree } from './merkle.js';

const TILE_HEIGHT = 8;
const MAX_LEVEL = 63;
export const TILE_WIDTH = 256;

export const MAX_ENTRY_BYTES = 65_535;

export interface Tile {
  /** An entry bundle holds the entries whose hashes make up the level-0 tile of that index. */
  level: number | 'entries';
  index: number;
  width: number;
}

const TILE_PATH =
  /^(entries|0|[1-9]\d?)\/((?!x000)(?:x\d{3}\/){0,5}\d{3})(?:\.p\/([1-9]\d{0,2}))?$/;

/** Reads what follows `tile/`. Each tile has one spelling; any other gives null. */
export function parseTilePath(path: string): Tile | null {
  const [, level, index, partial] = TILE_PATH.exec(path) ?? [];
  if (!level || !index || Number(level) > MAX_LEVEL || Number(partial) >= TILE_WIDTH) return null;
  const position = Number(index.replace(/\D/g, ''));
  if (!Number.isSafeInteger(position)) return null;
  return {
    level: level === 'entries' ? level : Number(level),
    index: position,
    width: Number(partial ?? TILE_WIDTH),
  };
}

export function formatTilePath({ level, index, width }: Tile): string {
  const digits = String(index);
  const groups = digits
    .padStart(3 * Math.ceil(digits.length / 3), '0')
    .replace(/\d{3}(?=\d)/g, 'x$&/');
  return `${level}/${groups}${width < TILE_WIDTH ? `.p/${width}` : ''}`;
}

/** The subtrees whose hashes a tile lists. It exists once the log holds the last of them. */
export function subtreesOfTile({ level, index, width }: Tile): Subtree[] {
  const height = level === 'entries' ? 0 : level * TILE_HEIGHT;
  return Array.from({ length: width }, (_, i) => ({
    level: height,
    lastLeaf: (index * TILE_WIDTH + i + 1) * 2 ** height - 1,
  }));
}

export function formatEntryBundle(entries: Uint8Array[]): Uint8Array {
  const bundle = new Uint8Array(entries.reduce((total, entry) => total + 2 + entry.length, 0));
  const lengths = new DataView(bundle.buffer);
  let offset = 0;
  for (const entry of entries) {
    lengths.setUint16(offset, entry.length);
    bundle.set(entry, offset + 2);
    offset += 2 + entry.length;
  }
  return bundle;
}

/** Stops before an entry that is cut short. */
export function parseEntryBundle(bundle: Uint8Array): Uint8Array[] {
  const lengths = new DataView(bundle.buffer, bundle.byteOffset, bundle.length);
  const entries: Uint8Array[] = [];
  for (let start = 2; start <= bundle.length;) {
    const end = start + lengths.getUint16(start - 2);
    if (end > bundle.length) break;
    entries.push(bundle.subarray(start, end));
    start = end + 2;
  }
  return entries;
}
