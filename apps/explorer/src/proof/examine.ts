import {
  FormatError,
  hashLeaf,
  hashNode,
  inclusionRanges,
  parseCheckpoint,
  parseProof,
  parseVerifierKey,
  toHex,
  verifyCheckpoint,
  verifyInclusion,
  verifyReceipt,
  type Checkpoint,
  type Leaf,
  type Range,
} from '#proof';
import type { Receipt } from '#schemas';

export const STEPS = ['signature', 'path', 'record', 'content'] as const;
export type Step = (typeof STEPS)[number];

export interface Passed {
  ok: true;
  receipt: Receipt;
  leaf: Leaf;
  checkpoint: Checkpoint;
}

export type Examination = Passed | { ok: false; step: Step; reason: string };

/** Turns text that breaks its format into a refusal, like any other fault in a proof. */
export function unlessMalformed<Result>(check: () => Result) {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof FormatError || error instanceof TypeError)) throw error;
    const reason = error instanceof FormatError ? error.message : 'a part of it is missing';
    return { ok: false, reason } as const;
  }
}

/** A step is shown as passed only if it was run here and held, whichever fault was met first. */
function firstFailedStep(receipt: Receipt, keyText: string, part: string): Step {
  const reached = unlessMalformed((): Step => {
    const { index, path, checkpoint } = parseProof(receipt.proof);
    const signed = verifyCheckpoint(checkpoint, parseVerifierKey(keyText), receipt.handovers);
    if (!signed.ok) return 'signature';
    if (!verifyInclusion(hashLeaf(receipt.leaf), index, path, signed.checkpoint)) return 'path';
    return part === 'content' ? 'content' : 'record';
  });
  return typeof reached === 'string' ? reached : 'signature';
}

/** `wanted` is the id or leaf hash that was asked for: a true receipt for another record must not pass. */
export function examine(given: unknown, keyText: string, wanted?: string): Examination {
  const receipt = given as Receipt;
  const result = unlessMalformed(() => verifyReceipt(given, parseVerifierKey(keyText)));
  if (!result.ok) {
    const step = firstFailedStep(receipt, keyText, 'part' in result ? result.part : 'key');
    return { ok: false, step, reason: result.reason };
  }
  const names = [result.leaf.id, toHex(hashLeaf(receipt.leaf))];
  if (wanted !== undefined && !names.includes(wanted.toLowerCase()))
    return { ok: false, step: 'record', reason: 'it is the receipt of another record' };
  return { ok: true, receipt, leaf: result.leaf, checkpoint: result.checkpoint };
}

export interface PathLevel {
  sibling: string;
  side: 'left' | 'right';
  siblingCovers: Range;
  hash: string;
}

/** The hashes met on the way from a leaf to the root, as this browser works them out. */
export function climb({ leaf, proof }: Pick<Receipt, 'leaf' | 'proof'>) {
  const { index, path, checkpoint } = parseProof(proof);
  const { size, root } = parseCheckpoint(checkpoint);
  const ranges = index < size ? inclusionRanges(index, size) : [];
  const leafHash = hashLeaf(leaf);
  let hash = leafHash;
  const levels = ranges.flatMap((siblingCovers, level): PathLevel[] => {
    const sibling = path[level];
    if (!sibling) return [];
    const side = siblingCovers[0] > index ? 'right' : 'left';
    hash = side === 'right' ? hashNode(hash, sibling) : hashNode(sibling, hash);
    return [{ sibling: toHex(sibling), side, siblingCovers, hash: toHex(hash) }];
  });
  const reachesRoot = verifyInclusion(leafHash, index, path, { size, root });
  return { index, size, leafHash: toHex(leafHash), levels, root: toHex(root), reachesRoot };
}
