import { base64 } from '@scure/base';
import { verifyConsistency, type Checkpoint } from '#proof';
import type { ConsistencyProof } from '#schemas';
import type { Session } from './session.js';
import type { CallOptions } from './transport.js';
import { demand } from './verifier.js';

export interface SignedCheckpoint extends Checkpoint {
  /** Keep it, and pass it as `since` the next time. */
  note: string;
}

function hashesIn(proof: string[]): Uint8Array[] | undefined {
  try {
    return proof.map((hash) => base64.decode(hash));
  } catch {
    return undefined;
  }
}

export async function readCheckpoint(
  session: Session,
  { since, signal }: CallOptions & { since?: string },
): Promise<SignedCheckpoint> {
  const note = await session.http.text('/log/checkpoint', { signal });
  const head = await session.openCheckpoint(note);
  const old = since === undefined ? undefined : await session.openCheckpoint(since);
  if (old && old.size > 0) {
    demand(old.size <= head.size, 'proof', `the log has shrunk from ${old.size} to ${head.size}`);
    const query = { from: old.size, to: head.size };
    const { proof } = await session.http.data<ConsistencyProof>('/v1/log/consistency', {
      query,
      signal,
    });
    const hashes = hashesIn(proof);
    demand(hashes && verifyConsistency(old, head, hashes), 'proof', 'the log has been rewritten');
  }
  return { ...head, note };
}
