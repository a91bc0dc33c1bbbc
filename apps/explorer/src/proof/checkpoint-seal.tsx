import { base64 } from '@scure/base';
import { useMemo } from 'react';
import {
  parseCheckpoint,
  parseVerifierKey,
  toBase64,
  verifyCheckpoint,
  verifyConsistency,
} from '#proof';
import type { ConsistencyProof, ListedCheckpoint } from '#schemas';
import { useLog, useRead } from '../api/queries.js';
import { Badge } from '../ui/values.js';
import { Seal } from './examined.js';
import { useTrustedKey } from './trusted-key.js';

/**
 * Whether the tree that a row names is the start of the one that the trusted key signs now. Its own
 * signature would show less, and may be by a key from before the trusted one.
 */
function isExtended(
  row: ListedCheckpoint,
  { checkpoint = '', proof }: ConsistencyProof,
  keyText: string,
  handovers?: string[],
): boolean {
  try {
    const latest = verifyCheckpoint(checkpoint, parseVerifierKey(keyText), handovers);
    const listed = parseCheckpoint(row.checkpoint);
    if (!latest.ok || listed.size !== row.size || toBase64(listed.root) !== row.rootHash)
      return false;
    const hashes = proof.map((hash) => base64.decode(hash));
    return verifyConsistency(listed, latest.checkpoint, hashes);
  } catch {
    return false;
  }
}

export function CheckpointSeal({ of: row }: { of: ListedCheckpoint }) {
  const { key, error } = useTrustedKey();
  const handovers = useLog().data?.handovers;
  const enabled = row.size > 0;
  const proof = useRead<ConsistencyProof>('/v1/log/consistency', { from: row.size }, { enabled });
  const keyText = key?.text;
  const ok = useMemo(
    () => proof.data && keyText !== undefined && isExtended(row, proof.data, keyText, handovers),
    [row, proof.data, keyText, handovers],
  );
  if (!enabled) return <Badge tone="plain">Empty log</Badge>;
  if (ok !== undefined && key && (ok || handovers)) return <Seal ok={ok} />;
  if (proof.error ?? error) return <Badge tone="plain">Not checked</Badge>;
  return (
    <span className="hint" aria-busy>
      Checking…
    </span>
  );
}
