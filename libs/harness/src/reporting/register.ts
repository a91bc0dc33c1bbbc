import { withServer, type Connection } from '../connection/index.js';

export interface Registration {
  url: string;
  /** Left out, the key that the server names is pinned. */
  verifierKey?: string;
  /** The name of a new agent, or one that is registered already. */
  agent: { name: string } | Pick<Connection, 'agentId' | 'apiKey'>;
}

export async function register({ url, agent, ...given }: Registration): Promise<Connection> {
  const { TRUST_ON_FIRST_USE } = await import('#sdk');
  const verifierKey =
    given.verifierKey ??
    (await withServer({ url, verifierKey: TRUST_ON_FIRST_USE }, (client) => client.log()))
      .verifierKey;
  return withServer({ url, verifierKey }, async (client) => {
    // A wrong key is found here, before a name is taken whose API key would then be lost.
    await client.checkpoint();
    const server = { url: client.http.url, verifierKey };
    if ('name' in agent) {
      const { data } = await client.registerAgent(agent);
      return { ...server, agentId: data.id, apiKey: data.apiKey };
    }
    const agentId = agent.agentId.toLowerCase();
    // Only that agent's own key gets this, so an operator's key is never left in an agent's store.
    await client.as(agent).http.data(`/v1/agents/${encodeURIComponent(agentId)}/tools/signed`);
    return { ...server, agentId, apiKey: agent.apiKey };
  });
}
