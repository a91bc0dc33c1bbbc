import { checkNote, followHandovers, parseNote, parseVerifierKey } from '#proof';
import { formatAttestation } from '#repid';
import type { Attestation } from '#schemas';
import { formatCount } from '../ui/format.js';
import { Time } from '../ui/values.js';
import { unlessMalformed } from './examine.js';
import { Alarm, Seal, WithKey } from './examined.js';

// `verifyAttestation` reads the claim out of the note, which would bring zod into every page.
function faultOf({ note, handovers = [], claim }: Attestation, keyText: string, agentId: string) {
  const signed = parseNote(note);
  const signatures = followHandovers(parseVerifierKey(keyText), handovers).map((key) =>
    checkNote(signed, key),
  );
  if (!signatures.includes('valid') || signatures.includes('invalid'))
    return "the log's key did not sign this attestation";
  if (signed.text !== formatAttestation(claim)) return 'the signed note says something else';
  if (claim.agentId !== agentId) return 'the attestation is about another agent';
  return Date.parse(claim.expiresAt) > Date.now() ? undefined : 'the attestation has expired';
}

export const AttestationSeal = ({ of, agentId }: { of: Attestation; agentId: string }) => (
  <WithKey>
    {(key) => {
      const fault = unlessMalformed(() => faultOf(of, key.text, agentId));
      if (fault) return <Alarm>{typeof fault === 'string' ? fault : fault.reason}</Alarm>;
      return (
        <p>
          <Seal ok /> The log&rsquo;s key attests to a RepID of at least{' '}
          <strong>{formatCount(of.claim.atLeast)}</strong>, until <Time at={of.claim.expiresAt} />.
        </p>
      );
    }}
  </WithKey>
);
