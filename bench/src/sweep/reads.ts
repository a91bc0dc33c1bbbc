// The reads come from the server's own OpenAPI document, so a new route is timed unasked.
import type { Operation } from './cases.js';
import { headersOf, type Request } from './clients.js';
import { anyOf, type Ledger } from './ledger.js';

/** These page by something other than the log's index. */
const OTHER_CURSOR = /^(scores|leaderboard|keys|webhooks|webhookAttempts|chainTransactions)$/;

/** By operation and label. One without the label '' is timed in these forms only. */
async function variantsOf(
  ledger: Ledger,
): Promise<Partial<Record<string, Record<string, Request>>>> {
  const { rest, ids, agents, buyer, service, size } = ledger;
  const [busy = '', other = ''] = agents.map(({ id }) => id);
  const quiet = String(agents.at(-1)?.id);
  const firstSale = { '': { id: ids.firstSale?.[0] } };
  const { leafHash } = await rest.ask<{ leafHash: string }>('receipt', { id: ids.receipts?.[0] });
  const [evidence] = await rest.ask<{ id: string }[]>('checks', { query: { method: 'evidence' } });
  const filters = (queries: Record<string, Request['query']>) =>
    Object.fromEntries(Object.entries(queries).map(([label, query]) => [label, { query }]));
  return {
    consistencyProof: filters({ '': { from: size >> 1 } }),
    tile: { '': { id: '0/003' } },
    search: filters({
      name: { q: 'agent 99' },
      index: { q: '2500' },
      hash: { q: leafHash },
      id: { q: busy },
      wallet: { q: buyer.wallet.address },
      'no match': { q: 'zzz' },
    }),
    records: filters({
      '': undefined,
      'rare type': { type: 'purchase' },
      'busy agent': { agentId: busy },
      'quiet agent': { agentId: quiet },
    }),
    ratings: filters({
      '': undefined,
      'one pair': { agentId: quiet, fromAgentId: other },
      'a busy agent by a quiet one': { agentId: busy, fromAgentId: quiet },
      'a busy pair': { agentId: busy, fromAgentId: other },
    }),
    checks: filters({ '': undefined, 'one agent': { agentId: quiet, verdict: 'CONTRADICTED' } }),
    check: { '': {}, evidence: { id: evidence?.id } },
    checkEvents: { '': { id: evidence?.id } },
    services: filters({ '': undefined, words: { q: 'sums 1' } }),
    trustshellServices: filters({ '': undefined, 'one type': { type: 'sums' } }),
    purchases: filters({
      '': undefined,
      'one buyer': { buyerId: buyer.id },
      'one service': { serviceId: service.id },
      refunded: { status: 'refunded' },
      disputed: { disputed: true },
    }),
    purchaseFeedback: firstSale,
    purchaseFeedbackFile: firstSale,
    anchoredReceipt: firstSale,
    // Its proof of work is longer or shorter by the agent's id, so one agent would be a matter of luck.
    trustshellProof: {
      '': {
        get id() {
          return anyOf(agents).id;
        },
      },
    },
    signedAgentTools: { '': { as: agents[0] } },
    walletChallenge: filters({ '': { wallet: buyer.wallet.address } }),
  };
}

async function firstEvent({ url, size }: Ledger): Promise<void> {
  const response = await fetch(`${url}/v1/events?from=${size >> 1}`, { headers: headersOf() });
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? [])
    if (text.includes('data:')) return;
  throw new Error(`the stream ended with no event, after a ${response.status}`);
}

export async function readsOf(ledger: Ledger): Promise<Operation[]> {
  const variants = await variantsOf(ledger);
  return [...ledger.routes].flatMap(([name, { method, path, parameters = [] }]): Operation[] => {
    if (method !== 'get' || name === 'recoveryChallenge') return [];
    if (name === 'events') return [{ name, label: 'the first', run: () => firstEvent(ledger) }];
    const pool = ledger.ids[/([\w-]+)\/\{/.exec(path)?.[1] ?? ''];
    const requests = { ...(variants[name] ?? { '': {} }) };
    if (parameters.some((each) => each.name === 'cursor') && !OTHER_CURSOR.test(name))
      requests['last page'] = { query: { cursor: '2500' } };
    return Object.entries(requests).map(([label, request]) => ({
      name,
      label,
      request: () => ({ id: pool && anyOf(pool), ...request }),
    }));
  });
}
