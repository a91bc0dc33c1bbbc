import type { ReactNode } from 'react';
import { formatDuration, humanize } from '../ui/format.js';
import { Facts, type Fact } from '../ui/layout.js';
import { Id, OnChain, Status, Time, Usdc } from '../ui/values.js';
import { AgentLink } from './agent-link.js';

const AMOUNTS = /^(amount|price|toSeller|award|perPurchase|perDay)$/;
const AGENTS = /^(agentId|fromAgentId|buyerId|sellerId)$/;
const CODES = /^(method|outcome|evidenceClass|network|reason|role|kind|of)$/;
const PAGES = new Map([
  ['purchaseId', '/purchases'],
  ['checkId', '/checks'],
  ['serviceId', '/marketplace'],
]);

function textFact(name: string, value: string): ReactNode {
  const page = PAGES.get(name);
  if (page) return <Id value={value} to={`${page}/${value}`} />;
  if (AGENTS.test(name)) return <AgentLink id={value} />;
  if (AMOUNTS.test(name)) return <Usdc amount={value} />;
  if (name === 'verdict') return <Status of={value} />;
  if (CODES.test(name)) return humanize(value);
  if (/^\d{4}-\d\d-\d\dT/.test(value)) return <Time at={value} />;
  if (/txHash$/i.test(name) || /^0x[\da-f]{40}$/i.test(value)) return <OnChain value={value} />;
  return value.length > 24 ? <Id value={value} /> : value;
}

function valueOf(name: string, value: unknown): ReactNode {
  if (typeof value === 'string') return textFact(name, value);
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return name.endsWith('Seconds') ? formatDuration(value) : value;
  if (!Array.isArray(value)) return value ? <Facts of={factsOf(value)} /> : null;
  if (value.length === 0) return null;
  return value.map((each, place) => <div key={place}>{valueOf(name, each)}</div>);
}

const labelOf = (name: string) =>
  humanize(name.replace(/(?<=.)Id$/, '').replace(/Seconds$/, 'Time'));

/** A leaf's facts hold no free text, so their names and shapes tell how to show them. */
export const factsOf = (facts: object): Fact[] =>
  Object.entries(facts).map(([name, value]) => [labelOf(name), valueOf(name, value)]);
