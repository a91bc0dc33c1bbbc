// The policy alone, in memory. Unlike a run through the API, it can hold 500,000 purchases.
import { randomUUID } from 'node:crypto';
import { seededPicker } from './random.js';

const AGENTS = 100_000;
const VOUCHED = 1000;
const POPULAR = 2000;
const EVENTS = 1_000_000;
const EPOCHS = 4;

// The benchmarks are a package of their own, and the build has no type declarations.
const { POLICY, Scorebook } = (await import(
  new URL('../../dist/libs/repid/src/index.js', import.meta.url).href
)) as { POLICY: object; Scorebook: new (policy: object) => { apply(entry: unknown): void } };

const below = seededPicker();
const ids = Array.from({ length: AGENTS }, () => randomUUID());
const book = new Scorebook(POLICY);
let index = 0;
let day = 1;

/** Returns the CPU time that it took, in milliseconds. */
function play(count: number, recordAt: (turn: number) => [type: string, facts: object]): number {
  const at = new Date(Date.UTC(2027, 0, day)).toISOString();
  const start = process.cpuUsage();
  for (let turn = 0; turn < count; turn++) {
    const [type, facts] = recordAt(turn);
    book.apply(JSON.parse(JSON.stringify({ index: index++, at, type, facts })));
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Vouched buyers keep to a few sellers each, who so earn a voice and deal with everyone else. */
function event(turn: number): [string, object] {
  const first = below(VOUCHED);
  const favourite = ids[VOUCHED + ((first * 2 + below(3)) % POPULAR)];
  const [from, to] = turn % 4 === 0 ? [ids[first], favourite] : [favourite, ids[below(AGENTS)]];
  if (turn % 2 === 1)
    return ['reputation.rated', { fromAgentId: from, agentId: to, rating: below(101) }];
  const sale = { buyerId: from, sellerId: to, amount: '10000' };
  return below(50) === 0
    ? ['purchase.refunded', { ...sale, outcome: 'contradicted', toSeller: '0' }]
    : ['purchase.settled', { ...sale, outcome: 'checked_out', toSeller: '10000' }];
}

play(AGENTS, (i) => ['agent.registered', { agentId: ids[i] }]);
play(VOUCHED, (i) => ['agent.vouched', { agentId: ids[i] }]);
for (; day <= EPOCHS; day++) {
  const perSecond = (1000 * EVENTS) / EPOCHS / play(EVENTS / EPOCHS, event);
  const epochMs = play(1, () => ['repid.epoch', {}]);
  console.log(
    `${perSecond.toFixed(0)} events a CPU second, then an epoch in ${epochMs.toFixed(0)} ms`,
  );
}
console.log(`Peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
