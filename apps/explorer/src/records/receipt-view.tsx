import type { ReactNode } from 'react';
import { hashLeaf, toHex } from '#proof';
import type { Receipt } from '#schemas';
import type { Passed } from '../proof/examine.js';
import { formatCount } from '../ui/format.js';
import { Bullets, Card, Facts } from '../ui/layout.js';
import { Code, Id, Time } from '../ui/values.js';
import { Actor } from './agent-link.js';
import { limitsOf } from './limits.js';
import { factsOf } from './record-facts.js';

export const RecordCard = ({ of: { leaf, receipt }, more }: { of: Passed; more?: ReactNode }) => (
  <Card title="Record">
    <Facts
      of={[
        ['Receipt id', <Id value={leaf.id} />],
        ['Index', formatCount(leaf.index)],
        ['Type', <code>{leaf.type}</code>],
        ['Time', <Time at={leaf.at} />],
        ['Recorded by', <Actor actor={leaf.actor} />],
        ['Leaf hash', <Id value={toHex(hashLeaf(receipt.leaf))} />],
        ['Anchor', more],
      ]}
    />
    {Object.keys(leaf.facts).length > 0 && <hr />}
    <Facts of={factsOf(leaf.facts)} />
  </Card>
);

export const LimitsCard = ({ of }: { of: Passed }) => (
  <Card title="What this does not prove">
    <Bullets of={limitsOf(of.leaf)} />
  </Card>
);

/** It is also shown for a receipt that failed, whose members may be anything. */
export function BytesCard({ receipt }: { receipt: unknown }) {
  const { leaf, proof } = Object(receipt) as Partial<Record<keyof Receipt, unknown>>;
  if (typeof leaf !== 'string' || typeof proof !== 'string') return null;
  return (
    <Card title="Canonical bytes" hint="The exact text that was hashed: JSON by RFC 8785.">
      <Code label="Canonical bytes">{leaf}</Code>
      <details>
        <summary>Proof and signed checkpoint</summary>
        <Code label="Proof">{proof}</Code>
      </details>
    </Card>
  );
}
