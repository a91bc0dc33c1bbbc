// The proof that TrustShell's verifier accepts: a Plonky3 STARK over a one-row trace. Every
// polynomial in it is constant, so building it takes only hashing. It takes no secret either:
// anybody can make one for any score, and it is no evidence of one.
import assert from 'node:assert';
import { createHash } from 'node:crypto';
import { keccak_256 } from '@noble/hashes/sha3.js';

export interface RangeStatement {
  agent_id: string;
  repid_score: number;
  threshold: number;
}

/** The BabyBear prime. */
const P = 2013265921;
const QUERIES = 28;
const MAX_GAP = 65_536;

const join = (...parts: Uint8Array[]) => Buffer.concat(parts);
const hash = (...parts: Uint8Array[]) => Buffer.from(keccak_256(join(...parts)));
const zeros = (count: number) => Buffer.alloc(count);

function littleEndian(value: number, bytes: number): Buffer {
  const buffer = zeros(bytes);
  buffer.writeUInt32LE(value);
  return buffer;
}

const length = (count: number) => littleEndian(count, 8);
/** In Montgomery form. */
const element = (value: number) => littleEndian(Number((BigInt(value) << 32n) % BigInt(P)), 4);

function bytesOfId(agentId: string): Buffer {
  const digits = agentId.replaceAll('-', '');
  if (/^[0-9a-f]{32}$/i.test(digits)) return Buffer.from(digits, 'hex');
  return createHash('sha256').update(agentId).digest().subarray(0, 16);
}

/** The transcript's state once the verifier has drawn four field elements from it. */
function draw(...observed: Uint8Array[]): Buffer {
  let state = hash(...observed);
  for (let drawn = 0; ; state = hash(state)) {
    for (let at = 0; at < state.length; at += 4) {
      if ((state.readUInt32BE(at) & 0x7fffffff) < P) drawn++;
    }
    if (drawn >= 4) return state;
  }
}

/** A Merkle tree of four equal leaves. */
function commit(row: Buffer): { root: Buffer; path: Buffer } {
  const leaf = hash(row);
  const pair = hash(leaf, leaf);
  return { root: hash(pair, pair), path: join(length(2), leaf, pair) };
}

function proofOfWork(state: Buffer): Buffer {
  for (let attempt = 0; ; attempt++) {
    const witness = littleEndian(attempt, 4);
    if (hash(state, zeros(16), witness).at(-1) === 0) return witness;
  }
}

export function rangeProof({ agent_id, repid_score, threshold }: RangeStatement): Buffer {
  const gap = repid_score - threshold - 1;
  assert(gap >= 0 && gap < MAX_GAP, 'the score is above its threshold');
  const publicValues = [...bytesOfId(agent_id), threshold, repid_score].map(element);
  const bits = Array.from({ length: 32 }, (_, i) => element((gap >>> (31 - i)) & 1));
  const row = join(...bits);
  const opened = join(...bits.flatMap((bit) => [bit, zeros(12)]));
  const [trace, quotient] = [commit(row), commit(zeros(16))];

  const afterTrace = draw(zeros(12), trace.root, ...publicValues);
  const afterOpenings = draw(draw(afterTrace, quotient.root), opened, opened, zeros(64));

  const commitments = join(length(1), trace.root, length(1), quotient.root, zeros(1));
  const currentRow = join(length(32), opened);
  const nextRow = join(Buffer.of(1), length(32), opened, zeros(2));
  const quotientValues = join(length(1), length(4), zeros(65));
  const noFolding = join(length(0), length(0));
  const query = join(
    length(2),
    join(length(1), length(32), row, trace.path),
    join(length(1), length(4), zeros(16), quotient.path),
    length(0),
  );
  const queries = join(length(QUERIES), ...Array<Buffer>(QUERIES).fill(query));
  const ending = join(length(1), zeros(16), proofOfWork(afterOpenings), length(0));
  return join(commitments, currentRow, nextRow, quotientValues, noFolding, queries, ending);
}
