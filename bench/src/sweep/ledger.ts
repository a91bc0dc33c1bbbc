import { seededPicker } from '../random.js';
import { createDatabase, createFolder, settingsFor, startDemo } from '../servers.js';
import { call, registerAgents, type Agent } from '../workload.js';

const BATCH = 1000;
const CHECKS_PER_BATCH = 5;
const pick = seededPicker();

/** A running server with a filled log, and one of each thing in it. */
export interface Ledger {
  url: string;
  env: NodeJS.ProcessEnv;
  size: number;
  verifierKey: string;
  /** The busiest first. */
  agents: Agent[];
  /** By the first word of their routes. Receipts are spread over the whole log. */
  ids: Record<string, string[]>;
}

export const anyOf = <Item>(items: Item[]) => items[pick(items.length)] as Item;

/** Cubing favours the first: one agent in a thousand gets a tenth of the traffic. */
const skewed = (count: number) => Math.floor(count * (pick(1e6) / 1e6) ** 3);

/** Mostly ratings. One record in 200 is a check, one in 1,000 a service, and the demo adds two purchases. */
export async function seedLedger(size: number, embedded: boolean): Promise<Ledger> {
  const [databaseUrl, dataDir] = [embedded ? undefined : await createDatabase(), createFolder()];
  const url = await startDemo(databaseUrl, dataDir);
  const agents = await registerAgents(url);
  const someone = () => agents[skewed(agents.length)] as Agent;
  const log = () => call<{ size: number; verifierKey: string }>(`${url}/v1/log`);
  const idsAt = async (list: string) =>
    (await call<Agent[]>(`${url}/v1/${list}`)).map(({ id }) => id);

  function rating() {
    const to = skewed(agents.length);
    const from = (to + 1 + skewed(agents.length - 1)) % agents.length;
    const [agentId, fromAgentId] = [agents[to]?.id, agents[from]?.id];
    return { agentId, fromAgentId, rating: pick(101), comment: 'As described.' };
  }
  const check = () =>
    call(`${url}/v1/checks`, {
      method: 'arithmetic',
      text: `2 + 2 = ${4 + pick(2)}`,
      agentId: someone().id,
    });
  const offer = () =>
    call(
      `${url}/v1/services`,
      {
        name: `Sums ${pick(1e6)}`,
        type: 'sums',
        price: '10000',
        acceptance: { method: 'arithmetic' },
      },
      someone().apiKey,
    );

  const receipts: string[] = [];
  while ((await log()).size < size) {
    const events = Array.from({ length: BATCH }, rating);
    const [written] = await Promise.all([
      call<Agent[]>(`${url}/v1/reputation-events/batch`, { events }),
      offer(),
      ...Array.from({ length: CHECKS_PER_BATCH }, check),
    ]);
    receipts.push(anyOf(written).id, anyOf(written).id);
  }
  const busiest = String(agents[0]?.id);
  await call(`${url}/v1/agents/${busiest}?fresh=true`);

  const purchases = await idsAt('purchases?status=settled');
  const ids = {
    receipts,
    purchases,
    contracts: purchases,
    checks: await idsAt('checks'),
    services: await idsAt('services'),
    ...Object.fromEntries(['agents', 'repid', 'passport'].map((word) => [word, [busiest]])),
  };
  const env = { ...settingsFor(databaseUrl, dataDir), COUNTERFOIL_URL: url };
  return { url, env, ...(await log()), agents, ids };
}
