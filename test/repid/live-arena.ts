import { wrapFetchWithPayment } from '@x402/fetch';
import { ScoreReplay } from '#repid';
import { answerOf, registerAgent, type Agent } from '../support/api.js';
import type { Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { readLeaves } from '../support/log.js';
import { paymentClientOf, PRICE } from '../support/market.js';
import type { Arena, Trade } from './arena.js';

const AT_ONCE = 8;
const BATCH = 1000;

async function each<Item>(items: Item[], act: (item: Item, place: number) => Promise<unknown>) {
  const queue = items.entries();
  const work = async () => {
    for (const [place, item] of queue) await act(item, place);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** A busy chain can answer 503, which records nothing and asks for a retry. */
async function patiently(send: () => ReturnType<typeof answerOf>) {
  const { body, text } = await eventually(async () => {
    const answer = await send();
    expect(answer.status).not.toBe(503);
    return answer;
  });
  if (!body.data) throw new Error(`refused: ${text}`);
  return body.data;
}

/** Every trade is a real purchase: paid by x402, held in escrow, checked and settled on chain. */
export function liveArena(server: Node): Arena {
  const agents = new Map<string, Agent>();
  const made = new Map<string, Promise<{ data: { id: string } }>>();
  const once = (name: string, make: () => Promise<{ data: { id: string } }>) =>
    made.get(name) ?? made.set(name, make()).get(name);

  async function purchase({
    buyer: buyerId,
    seller: sellerId,
    fails,
    price = Number(PRICE),
  }: Trade) {
    const [buyer, seller] = [agents.get(buyerId), agents.get(sellerId)];
    await once(`funds of ${buyerId}`, () =>
      server.admin.write('/v1/dev/faucet', { address: buyer.wallet.address, amount: '100000000' }),
    );
    const { data: service } = await once(`service of ${sellerId} at ${price}`, () =>
      seller.write('/v1/services', {
        name: 'Sums',
        type: 'arithmetic',
        price: String(price),
        acceptance: { method: 'arithmetic' },
      }),
    );
    const order = await patiently(async () =>
      answerOf(
        await wrapFetchWithPayment(fetch, paymentClientOf(buyer))(`${server.url}/v1/purchases`, {
          method: 'POST',
          headers: buyer.headers,
          body: JSON.stringify({ serviceId: service.id, payload: { expression: '17 * 23' } }),
        }),
      ),
    );
    const path = `/v1/purchases/${order.id}`;
    const reaches = (status: string) =>
      eventually(async () => expect((await buyer.read(path)).status).toBe(status)).catch(
        async (cause) => {
          const chain = JSON.stringify(await server.admin.read('/v1/chain'));
          throw new Error(
            `never ${status}: ${chain}\n${server.running.output.stderr.slice(-4000)}`,
            { cause },
          );
        },
      );
    await reaches('escrowed');
    const result = { text: `17 * 23 = ${fails ? 400 : 391}` };
    await patiently(() => seller.post(`${path}/delivery`, { result }));
    await reaches(fails ? 'refunded' : 'settled');
  }

  return {
    async register(count) {
      const ids = new Array<string>(count).fill('');
      await each(ids, async (_id, place) => {
        const agent = await registerAgent(server);
        agents.set((ids[place] = agent.id), agent);
      });
      return ids;
    },
    vouch: (ids) => each(ids, (id) => server.admin.write(`/v1/agents/${id}/vouch`)),
    unvouch: (ids) => each(ids, (id) => server.admin.write(`/v1/agents/${id}/unvouch`)),
    trade: (trades) => each(trades, purchase),
    async rate(ratings) {
      for (let start = 0; start < ratings.length; start += BATCH) {
        const events = ratings.slice(start, start + BATCH);
        await server.admin.write('/v1/reputation-events/batch', { events });
      }
    },
    check: (claims) =>
      each(claims, async ({ by, about, isTrue }, n) => {
        const text = `${n} + 1 = ${n + (isTrue ? 1 : 2)}`;
        const claim = { method: 'arithmetic', text, agentId: about };
        let answer = await agents.get(by).post('/v1/checks', claim);
        if (by !== about) {
          // An agent's key cannot do it, so it is relayed, as by a platform that holds the admin key.
          expect(answer.status).toBe(403);
          answer = await server.admin.post('/v1/checks', claim);
        }
        expect(answer.body.data.verdict).toBe(isTrue ? 'SUPPORTED' : 'CONTRADICTED');
      }),
    epoch: async () => void (await server.admin.write('/v1/epochs')),
    async scores(ids) {
      const scores = [];
      await each(ids, async (id, place) => {
        scores[place] = (await server.stranger.read(`/v1/agents/${id}?fresh=true`)).repid.score;
      });
      return scores;
    },
  };
}

export async function everyRow(server: Node, path: string, limit = 200) {
  const rows = [];
  for (let cursor = ''; cursor !== null;) {
    const { body } = await server.stranger.get(`${path}?limit=${limit}${cursor}`);
    rows.push(...body.data);
    cursor = body.nextCursor && `&cursor=${body.nextCursor}`;
  }
  return rows;
}

/** The server lists every agent, with the score that a stranger gets from the public log. */
export async function expectScoresToReplay(server: Node) {
  const leaves = (await readLeaves(server.stranger)).map((leaf) => JSON.parse(leaf));
  const replay = new ScoreReplay();
  for (const leaf of leaves) replay.apply(leaf);
  const replayed = leaves
    .filter(({ type }) => type === 'agent.registered')
    .map(({ facts: { agentId } }) => `${agentId} ${replay.scoreOf(agentId)}`);
  const served = await everyRow(server, '/v1/scores');
  expect(served.map(({ agentId, score }) => `${agentId} ${score}`)).toEqual(replayed.sort());
}
