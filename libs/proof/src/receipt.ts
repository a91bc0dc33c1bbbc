import { toHex } from '#primitives';
import { parseCheckpoint, parseProof, type Checkpoint } from './checkpoint.js';
import { FormatError } from './encoding.js';
import { followHandovers } from './handover.js';
import { commitTo, LEAF_FORMAT, type Leaf } from './leaf.js';
import { verifyInclusion } from './merkle-verify.js';
import { hashLeaf } from './merkle.js';
import { checkNote, parseNote, type VerifierKey } from './note.js';
import { parseStrictJson } from './strict-json.js';

export type ReceiptPart =
  'receipt' | 'key' | 'signature' | 'proof' | 'leaf' | 'leaf or proof' | 'content';

export interface Failure {
  ok: false;
  part: ReceiptPart;
  reason: string;
}

export type Verification =
  { ok: true; leaf: Leaf; checkpoint: Checkpoint; content: 'verified' | 'absent' } | Failure;

class Fault extends Error {
  constructor(
    readonly part: ReceiptPart,
    reason: string,
  ) {
    super(reason);
  }
}

function demand(holds: boolean, part: ReceiptPart, reason: string): asserts holds {
  if (!holds) throw new Fault(part, reason);
}

function reading<T>(part: ReceiptPart, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    // A caller's own JSON.parse sets no limit on depth, and canonical JSON is made by recursion.
    if (error instanceof RangeError) throw new Fault(part, 'it is nested too deep to read');
    throw error instanceof FormatError ? new Fault(part, error.message) : error;
  }
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

function handoversIn(value: unknown): string[] {
  const isTextList = Array.isArray(value) && value.every((item) => typeof item === 'string');
  demand(isTextList, 'receipt', 'its "handovers" are not a list of texts');
  return value;
}

function openCheckpoint(signed: string, pinned: VerifierKey, handovers: string[]): Checkpoint {
  const keys = reading('key', () => followHandovers(pinned, handovers));
  const note = reading('signature', () => parseNote(signed));
  const signatures = keys.map((key) => checkNote(note, key));
  demand(
    !signatures.includes('invalid'),
    'signature',
    "the signature does not match the proof's checkpoint",
  );
  demand(signatures.includes('valid'), 'key', 'the checkpoint carries no signature by this key');
  const checkpoint = reading('proof', () => parseCheckpoint(note.text));
  // A note's text may hold empty lines, but a checkpoint's may not.
  demand(!note.text.includes('\n\n'), 'proof', 'the checkpoint has an empty extension line');
  demand(
    checkpoint.origin === pinned.name,
    'key',
    'the checkpoint is for another log than the key names',
  );
  return checkpoint;
}

function checkContent(content: unknown, leaf: Leaf): void {
  demand(
    isObject(content) &&
      typeof content.salt === 'string' &&
      'value' in content &&
      Object.keys(content).length === 2,
    'content',
    'it is not exactly {salt, value}',
  );
  const { salt, value } = content;
  const { commitment } = reading('content', () => commitTo({ salt, value }));
  demand(commitment === leaf.commitment, 'content', 'it does not hash to the recorded commitment');
}

type CheckpointOpener = (signed: string, handovers: string[]) => Checkpoint;

function verify(receipt: unknown, open: CheckpointOpener): Verification {
  demand(isObject(receipt), 'receipt', 'it is not a JSON object');
  demand(typeof receipt.leaf === 'string', 'receipt', 'it has no "leaf" text');
  demand(typeof receipt.proof === 'string', 'receipt', 'it has no "proof" text');
  const { leaf: leafText, proof: proofText } = receipt;
  demand(leafText.isWellFormed(), 'leaf', 'it holds a lone surrogate');

  const { index, path, checkpoint: signed } = reading('proof', () => parseProof(proofText));
  const checkpoint = open(signed, handoversIn(receipt.handovers ?? []));

  // The stated hash proves nothing by itself. It only tells which side of a broken path changed.
  const leafHash = hashLeaf(leafText);
  const isStated = receipt.leafHash !== undefined;
  const isAsStated = receipt.leafHash === toHex(leafHash);
  if (!verifyInclusion(leafHash, index, path, checkpoint)) {
    demand(!isStated || isAsStated, 'leaf', 'its bytes are not the ones that were recorded');
    throw new Fault(
      isStated ? 'proof' : 'leaf or proof',
      'the path does not lead to the signed root',
    );
  }
  demand(!isStated || isAsStated, 'receipt', 'its "leafHash" is not the hash of its leaf');

  const fields = reading('leaf', () => parseStrictJson(leafText));
  demand(isObject(fields) && fields.v === LEAF_FORMAT, 'leaf', 'its format version is unknown');
  // The operator signed these bytes as a leaf of this format.
  const leaf = fields as unknown as Leaf;
  demand(receipt.id === leaf.id, 'receipt', 'its "id" is not the id in its leaf');
  demand(leaf.index === index, 'leaf', 'it was recorded for another place in the log');
  demand(receipt.index === index, 'receipt', 'its "index" is not the index in its proof');

  if (receipt.content === undefined || receipt.content === null) {
    return { ok: true, leaf, checkpoint, content: 'absent' };
  }
  checkContent(receipt.content, leaf);
  return { ok: true, leaf, checkpoint, content: 'verified' };
}

function orFailure<Result>(check: () => Result): Result | Failure {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { ok: false, part: error.part, reason: error.message };
  }
}

/** Checks a checkpoint against a pinned key, or a later key that the handovers lead to from it. */
export function verifyCheckpoint(
  signed: string,
  key: VerifierKey,
  handovers: unknown = [],
): { ok: true; checkpoint: Checkpoint } | Failure {
  return orFailure(() => ({
    ok: true,
    checkpoint: openCheckpoint(signed, key, handoversIn(handovers)),
  }));
}

/** `verifyReceipt` for many receipts: a run of them under one checkpoint has its signature checked once. */
export function receiptVerifier(key: VerifierKey): (receipt: unknown) => Verification {
  let last: { evidence: string; checkpoint: Checkpoint } | undefined;
  const open: CheckpointOpener = (signed, handovers) => {
    const evidence = JSON.stringify([signed, handovers]);
    if (last?.evidence !== evidence)
      last = { evidence, checkpoint: openCheckpoint(signed, key, handovers) };
    return last.checkpoint;
  };
  return (receipt) => orFailure(() => verify(receipt, open));
}

/**
 * Checks a receipt against a key that the reader already trusts. It needs no network.
 *
 * @example
 * const result = verifyReceipt(JSON.parse(saved), parseVerifierKey(pinnedKey));
 * if (!result.ok) console.error(`${result.part}: ${result.reason}`);
 */
export function verifyReceipt(receipt: unknown, key: VerifierKey): Verification {
  return receiptVerifier(key)(receipt);
}
