// Checkpoints and proof files: https://c2sp.org/tlog-checkpoint and https://c2sp.org/tlog-proof
import { toBase64 } from '#primitives';
import { FormatError, parseBase64, parseDecimal, parseHash } from './encoding.js';
import type { TreeHead } from './merkle-verify.js';
import type { Hash } from './merkle.js';

const PROOF_HEADER = 'c2sp.org/tlog-proof@v1';

export interface Checkpoint extends TreeHead {
  origin: string;
}

export interface InclusionProof {
  index: number;
  path: Hash[];
  /** The signed note, verbatim. */
  checkpoint: string;
}

/** The text that a log signs. */
export function formatCheckpoint({ origin, size, root }: Checkpoint): string {
  return `${origin}\n${size}\n${toBase64(root)}\n`;
}

/** Reads the first three lines of a checkpoint or its note. It checks no signature. */
export function parseCheckpoint(text: string): Checkpoint {
  const [origin = '', size = '', root = ''] = text.split('\n', 3);
  if (!origin) throw new FormatError("the checkpoint's origin is empty");
  return {
    origin,
    size: parseDecimal(size, "the checkpoint's size"),
    root: parseHash(root, "the checkpoint's root"),
  };
}

export function formatProof({ index, path, checkpoint }: InclusionProof): string {
  let text = `${PROOF_HEADER}\nindex ${index}\n`;
  for (const hash of path) text += `${toBase64(hash)}\n`;
  return `${text}\n${checkpoint}`;
}

export function parseProof(text: string): InclusionProof {
  const split = text.indexOf('\n\n');
  if (split < 0) throw new FormatError('no blank line comes before the checkpoint');
  const [header, ...lines] = text.slice(0, split).split('\n');
  if (header !== PROOF_HEADER) throw new FormatError(`the first line is not ${PROOF_HEADER}`);
  if (lines[0]?.startsWith('extra ')) parseBase64(String(lines.shift()).slice(6), 'the extra line');
  const [indexLine = '', ...hashes] = lines;
  if (!indexLine.startsWith('index ')) throw new FormatError('the index line is missing');
  return {
    index: parseDecimal(indexLine.slice(6), 'the index'),
    path: hashes.map((hash, i) => parseHash(hash, `hash ${i + 1} of the path`)),
    checkpoint: text.slice(split + 2),
  };
}
