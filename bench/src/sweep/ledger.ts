import { seededPicker } from '../random.js';
import { createDatabase, createFolder, settingsFor, startDemo } from '../servers.js';
import { registerAgents, type Agent } from '../workload.js';
import {
  httpClient,
  routesOf,
  type Client,
  type LogInfo,
  type Request,
  type Route,
} from './clients.js';
import { registerBuyer, trade, until, type Owner, type Service } from './market.js';
import { DOCUMENT, offerOf, WEBHOOK } from './samples.js';
import { CLAIM } from './stand-ins.js';

const BATCH = 1000;
const BUYERS = 10;
const MINTED_SELLERS = 10;
const pick = seededPicker();

/** A running server with a filled log, and one of each thing in it. */
export interface Ledger extends LogInfo {
  url: string;
  env: NodeJS.ProcessEnv;
  routes: Map<string, Route>;
  rest: Client;
  /** The busiest first. */
  agents: Agent[];
  /** The busiest of each. */
  buyer: Owner;
  service: Service;
  /** By the first word of their routes. Receipts are spread over the whole log. */
  ids: Record<string, string[]>;
}

export const anyOf = <Item>(items: Item[]) => items[pick(items.length)] as Item;

/** Cubing favours the first: one agent in a thousand gets a tenth of the traffic. */
const skewed = (count: number) => Math.floor(count * (pick(1e6) / 1e6) ** 3);
const favouriteOf = <Item>(items: Item[]) => items[skewed(items.length)] as Item;

function ratingAmong(agents: Agent[]) {
  const to = skewed(agents.length);
  const from = (to + 1 + skewed(agents.length - 1)) % agents.length;
  const [agentId, fromAgentId] = [agents[to]?.id, agents[from]?.id];
  return { agentId, fromAgentId, rating: pick(101), comment: 'As described.' };
}

/** Mostly ratings, with everything else in proportion. All of it goes through the API. */
export async function seedLedger(size: number, embedded: boolean): Promise<Ledger> {
  const [databaseUrl, dataDir] = [embedded ? undefined : await createDatabase(), createFolder()];
  const url = await startDemo(databaseUrl, dataDir);
  const routes = await routesOf(url);
  const rest = httpClient(url, routes);
  const write = (operation: string, input: object) => rest.ask(operation, { input });
  const idsOf = async (list: string, query?: Request['query']) =>
    (await rest.ask<Agent[]>(list, { query })).map(({ id }) => id);

  const agents = await registerAgents(url);
  const busiest = agents[0] as Agent;
  const buyers = await Promise.all(Array.from({ length: BUYERS }, () => registerBuyer(rest)));
  // Only a seller with an identity gets feedback on chain.
  for (const { id } of agents.slice(0, MINTED_SELLERS)) await rest.ask('requestIdentity', { id });
  await rest.ask('grantTools', { id: busiest.id, input: { role: 'seller', tools: ['search'] } });
  const webhook = await write('createWebhook', WEBHOOK);

  const services: Service[] = [];
  async function offer(seller: Agent) {
    const input = offerOf(`Sums ${pick(1e6)}`);
    services.push({ id: (await rest.ask('offerService', { input, as: seller })).id, seller });
  }
  await offer(busiest);
  const [buyer, service] = [buyers[0] as Owner, services[0] as Service];
  const firstSale = await trade(rest, buyer, service);
  const comparison = await write('compareClaims', { first: CLAIM, second: `${CLAIM} Yes.` });

  const receipts: string[] = [];
  const about = () => ({ agentId: favouriteOf(agents).id });
  const sum = () =>
    write('runCheck', { method: 'arithmetic', text: `2 + 2 = ${4 + pick(2)}`, ...about() });
  async function rate() {
    const events = Array.from({ length: BATCH }, () => ratingAmong(agents));
    const written = await rest.ask<Agent[]>('rateAgents', { input: { events } });
    receipts.push(anyOf(written).id, anyOf(written).id);
  }
  const wrongTenth = () => (pick(10) === 0 ? '17 * 23 = 400' : undefined);
  const traffic: [everyBatches: number, add: () => Promise<unknown>][] = [
    [1, rate],
    [1, () => Promise.all([sum(), sum(), sum(), sum()])],
    [1, () => write('runCheck', { method: 'quorum', text: CLAIM, ...about() })],
    [1, () => offer(favouriteOf(agents))],
    [2, () => trade(rest, favouriteOf(buyers), favouriteOf(services), wrongTenth())],
    [5, () => write('trackClaim', { text: CLAIM, ...about() })],
    [5, () => write('addDocument', DOCUMENT)],
  ];
  const log = () => rest.ask<LogInfo>('log');
  for (let batch = 0; batch === 0 || (await log()).size < size; batch++)
    await Promise.all(traffic.filter(([every]) => batch % every === 0).map(([, add]) => add()));

  const answers = (operation: string, id: string) => rest.ask(operation, { id }).catch(() => false);
  await until('payouts', async () => !(await idsOf('purchases', { status: 'escrowed' }))[0]);
  await until('feedback', () => answers('purchaseFeedback', firstSale));
  await until('an anchor', () => answers('anchoredReceipt', firstSale));
  await rest.ask('agent', { id: busiest.id, query: { fresh: true } });

  const purchases = await idsOf('purchases', { status: 'settled' });
  const ids = {
    receipts,
    purchases,
    contracts: purchases,
    firstSale: [firstSale],
    checks: await idsOf('checks', { method: 'arithmetic' }),
    comparisons: [comparison.id],
    'tracked-claims': await idsOf('trackedClaims'),
    services: services.map(({ id }) => id),
    webhooks: [webhook.id],
    ...Object.fromEntries(['agents', 'repid', 'passport'].map((word) => [word, [busiest.id]])),
  };
  const env = { ...settingsFor(databaseUrl, dataDir), COUNTERFOIL_URL: url };
  return { url, env, ...(await log()), routes, rest, agents, buyer, service, ids };
}
