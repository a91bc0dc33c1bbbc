import type { Request } from './load.js';
import { ADMIN_KEY } from './servers.js';

const AGENTS = 1000;
const VOUCHED = 100;
const COMMENT = 'Answered within the hour, and the totals matched the invoice. '
  .repeat(5)
  .slice(0, 296);

export interface Agent {
  id: string;
  apiKey: string;
}

export interface Scenario {
  name: string;
  connections: number;
  eventsPerRequest: number;
  oneStream?: true;
  keyed?: true;
}

export const SCENARIOS: Scenario[] = [
  { name: 'Single, 1 client', connections: 1, eventsPerRequest: 1 },
  { name: 'Single, 64 clients', connections: 64, eventsPerRequest: 1 },
  {
    name: 'Single, 64 clients, idempotency keys',
    connections: 64,
    eventsPerRequest: 1,
    keyed: true,
  },
  { name: 'Batch of 100 across agents, 8 clients', connections: 8, eventsPerRequest: 100 },
  {
    name: 'Batch of 100 in one stream, 8 clients',
    connections: 8,
    eventsPerRequest: 100,
    oneStream: true,
  },
];

const headersFor = (apiKey: string) => ({
  'content-type': 'application/json',
  authorization: `Bearer ${apiKey}`,
});

export async function call<Data>(url: string, body?: object, apiKey = ADMIN_KEY): Promise<Data> {
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: headersFor(apiKey),
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return ((await response.json()) as { data: Data }).data;
}

/** Some are vouched for, so that their ratings move scores and the RepID view has work to do. */
export async function registerAgents(url: string): Promise<Agent[]> {
  const agents: Agent[] = [];
  for (let i = 0; i < AGENTS; i++) {
    const agent = await call<Agent>(`${url}/v1/agents`, {
      name: `agent ${i}`,
      wallet: `0x${String(i + 1).padStart(40, '1')}`,
    });
    if (i < VOUCHED) await call(`${url}/v1/agents/${agent.id}/vouch`, {});
    agents.push(agent);
  }
  return agents;
}

/** The requests that a load cycles through. Each event is 417 bytes of JSON. */
export function requestsFor({ eventsPerRequest, oneStream }: Scenario, agents: Agent[]): Request[] {
  const agentAt = (position: number) => agents[position % AGENTS] as Agent;
  return Array.from({ length: (4 * AGENTS) / eventsPerRequest }, (_, request) => {
    const events = Array.from({ length: eventsPerRequest }, (_, i) => {
      const event = request * eventsPerRequest + i;
      // 37 has no factor in common with 1,000, so neighbouring events are in different streams.
      const subject = 37 * (oneStream ? request : event);
      const from = agentAt(subject + 1 + (event % (AGENTS - 1)));
      return {
        from,
        body: {
          agentId: agentAt(subject).id,
          fromAgentId: from.id,
          rating: event % 101,
          comment: COMMENT,
        },
      };
    });
    const [only] = events;
    return eventsPerRequest === 1 && only
      ? { path: '/v1/reputation-events', apiKey: only.from.apiKey, body: JSON.stringify(only.body) }
      : {
          path: '/v1/reputation-events/batch',
          apiKey: ADMIN_KEY,
          body: JSON.stringify({ events: events.map(({ body }) => body) }),
        };
  });
}
