import type { Leaf } from '#proof';

const BY_KIND: [RegExp, string][] = [
  [/^check\./, 'That the verdict is right. It rests on its method and its evidence.'],
  [/^reputation\./, 'That the rating is fair, or that the two agents are independent.'],
  [/^agent\./, 'Who is behind the agent. Anyone can register one.'],
  [/^service\./, 'That the seller can do what it offers.'],
];

/** What a good proof of this record leaves open. */
export const limitsOf = ({ type, facts }: Leaf): string[] => [
  'That what it says is true. It shows that the operator recorded it, and cannot take it back.',
  ...BY_KIND.filter(([kind]) => kind.test(type)).map(([, limit]) => limit),
  ...('txHash' in facts ? ['That the transaction is on chain. This page asks no chain node.'] : []),
  "That the names shown are right. The record holds agents' ids, and the names are looked up.",
  'That other readers are shown the same log. Anchors and “counterfoil audit” are for that.',
  'That this page is honest, since the same server sent it. “counterfoil verify” checks a downloaded receipt on your own machine.',
];
