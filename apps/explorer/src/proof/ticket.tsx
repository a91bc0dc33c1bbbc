import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { parseProof } from '#proof';
import { formatCount } from '../ui/format.js';
import { Dot, StepItem } from '../ui/steps.js';
import { STEPS, type Examination, type Passed, type Step } from './examine.js';
import { FAILED } from './examined.js';
import type { TrustedKey } from './trusted-key.js';

const TITLES: Record<Step, string> = {
  signature: 'Signature',
  path: 'Inclusion in the log',
  record: 'Record',
  content: 'Content',
};

function findingsOf({ receipt, leaf, checkpoint }: Passed): Record<Step, ReactNode> {
  const { length } = parseProof(receipt.proof).path;
  return {
    signature: `The log's key signed a checkpoint of size ${formatCount(checkpoint.size)}.`,
    path: `The record's bytes and a Merkle path of length ${length} give the signed root.`,
    record: `Its id and its place, ${formatCount(leaf.index)}, are the ones that were signed.`,
    content: receipt.content
      ? 'The private content hashes to the commitment in the record.'
      : 'Not checked: this receipt comes without its private content.',
  };
}

function StepOutcome({ step, of }: { step: Step; of: Examination }) {
  const outcome = () => {
    if (of.ok) {
      const tone = step === 'content' && !of.receipt.content ? 'plain' : 'good';
      return [tone, findingsOf(of)[step]] as const;
    }
    if (step === of.step) return ['bad', `Failed: ${of.reason}.`] as const;
    return STEPS.indexOf(step) < STEPS.indexOf(of.step)
      ? (['good', 'Passed.'] as const)
      : (['plain', 'Not reached.'] as const);
  };
  const [tone, finding] = outcome();
  return (
    <StepItem tone={tone}>
      <p>
        <strong>{TITLES[step]}</strong>
        <br />
        <span className={tone === 'bad' ? 'bad toned' : 'hint'}>{finding}</span>
      </p>
    </StepItem>
  );
}

const KeySource = ({ isPinned }: TrustedKey) =>
  isPinned ? (
    <>
      against <Link to="/verify">the key that you pinned</Link>.
    </>
  ) : (
    <>
      against the key that this server gave.
      <br />
      <Link to="/verify">Pin a key</Link>
    </>
  );

/** With no `trusted`, the key is the one that the reader gave beside the receipt. */
export const Ticket = ({ of, trusted }: { of: Examination; trusted?: TrustedKey }) => (
  <section className={`ticket ${of.ok ? 'good' : 'bad'}`} aria-label="Verification">
    <div className="stub" role={of.ok ? 'status' : 'alert'}>
      <Dot tone={of.ok ? 'good' : 'bad'} />
      <h2>{of.ok ? 'Verified' : FAILED}</h2>
      <p>in your browser, {trusted ? <KeySource {...trusted} /> : 'against the key above.'}</p>
    </div>
    <div>
      <ol className="steps">
        {STEPS.map((step) => (
          <StepOutcome key={step} step={step} of={of} />
        ))}
      </ol>
    </div>
  </section>
);
