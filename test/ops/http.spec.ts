import { randomUUID } from 'node:crypto';
import Ajv2020 from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Api, registerAgent } from '../support/api.js';
import { useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';

const shared = useServer({ RATE_LIMIT: '500', TRUSTED_PROXIES: '127.0.0.1', LOG_LEVEL: 'debug' });

const withKey = (apiKey) => new Api(shared.server, apiKey);
const works = async (api) => (await api.get('/v1/keys')).status === 200;
const codeOf = async (answer) => (await answer).body.code;

async function provenAgent() {
  const agent = await registerAgent(shared.server);
  const wallet = agent.wallet.address;
  const { message } = await agent.read(`/v1/agents/${agent.id}/challenge?wallet=${wallet}`);
  const signature = await agent.wallet.signMessage({ message });
  await agent.write(`/v1/agents/${agent.id}/wallet`, { wallet, signature });
  return agent;
}

describe('keys', () => {
  it('are listed without their secrets: all for the operator, and its own for an agent', async () => {
    const { admin } = shared.server;
    const [agent, other] = [await registerAgent(shared.server), await registerAgent(shared.server)];
    const second = (await admin.write('/v1/keys', { role: 'agent', agentId: agent.id })).data;
    await admin.write(`/v1/keys/${second.id}/revoke`);
    const row = {
      role: 'agent',
      agentId: agent.id,
      createdAt: expect.any(String),
      expiresAt: null,
    };
    expect(await agent.read('/v1/keys')).toEqual([
      { ...row, id: second.id, revoked: true },
      { ...row, id: agent.id, revoked: false },
    ]);
    expect(await codeOf(other.get(`/v1/keys?agentId=${agent.id}`))).toBe('not_your_agent');
    const { data, nextCursor } = (await admin.get('/v1/keys?revoked=false&limit=1')).body;
    const rest = await admin.read(`/v1/keys?revoked=false&cursor=${nextCursor}`);
    expect([...data, ...rest].map(({ id }) => id)).toEqual([other.id, agent.id]);
  });

  it('rotate once, by their holder, and the old one ends with the overlap', async () => {
    const [agent, other] = [await registerAgent(shared.server), await registerAgent(shared.server)];
    const path = `/v1/keys/${agent.id}/rotate`;
    expect(await codeOf(other.post(path))).toBe('key_not_found');
    const once = { 'idempotency-key': 'rotation' };
    const { data } = await agent.write(path, {}, once);
    expect((await agent.write(path, {}, once)).data).toEqual(data);
    expect(await codeOf(agent.post(path))).toBe('already_rotated');
    const [second, third] = [withKey(data.apiKey), withKey(undefined)];
    expect([await works(agent), await works(second), await works(third)]).toEqual([
      true,
      true,
      false,
    ]);

    const next = (await second.write(`/v1/keys/${data.id}/rotate`, { overlapSeconds: 1 })).data;
    await eventually(async () => expect(await works(second)).toBe(false));
    const newest = withKey(next.apiKey);
    expect((await newest.read('/v1/keys')).map(({ revoked }) => revoked)).toEqual([
      false,
      true,
      false,
    ]);
    await shared.server.admin.write(`/v1/keys/${next.id}/revoke`);
    expect(await codeOf(agent.post(`/v1/keys/${next.id}/rotate`))).toBe('key_revoked');
  });

  it("keep a read-only key from rotating another's", async () => {
    const issue = async (role) => (await shared.server.admin.write('/v1/keys', { role })).data;
    const [reader, admin] = [await issue('read-only'), await issue('admin')];
    expect(await codeOf(withKey(reader.apiKey).post(`/v1/keys/${admin.id}/rotate`))).toBe(
      'key_not_found',
    );
    expect((await withKey(reader.apiKey).write(`/v1/keys/${reader.id}/rotate`)).data.role).toBe(
      'read-only',
    );
  });
});

describe('recovering a lost key', () => {
  const signedBy = async (wallet, { id }) => {
    const { message } = await shared.server.stranger.read(`/v1/agents/${id}/recovery`);
    return { signature: await wallet.signMessage({ message }) };
  };
  const recover = ({ id }, body) => shared.server.stranger.post(`/v1/agents/${id}/recover`, body);

  it('takes the proven wallet, ends the old key, keeps the reputation and works once', async () => {
    const { admin } = shared.server;
    const [agent, rater] = [await provenAgent(), await registerAgent(shared.server)];
    await admin.write(`/v1/agents/${rater.id}/vouch`);
    await rater.write('/v1/reputation-events', { agentId: agent.id, rating: 100 });
    const before = await admin.read(`/v1/agents/${agent.id}?fresh=true`);
    expect(before.repid.score).toBeGreaterThan(200);

    expect(await codeOf(recover(agent, await signedBy(rater.wallet, agent)))).toBe(
      'invalid_signature',
    );
    expect(await works(agent)).toBe(true);
    const signed = await signedBy(agent.wallet, agent);
    const twins = await Promise.all([recover(agent, signed), recover(agent, signed)]);
    const won = twins.filter(({ status }) => status === 201);
    expect(won).toHaveLength(1);
    expect(await codeOf(recover(agent, signed))).toBe('invalid_signature');
    expect([await works(agent), await works(withKey(won[0].body.data.apiKey))]).toEqual([
      false,
      true,
    ]);
    expect(await admin.read(`/v1/agents/${agent.id}?fresh=true`)).toEqual(before);
  });

  it('takes the agent back from a thief, whose key cannot replace the wallet', async () => {
    const [agent, thief] = [await provenAgent(), await registerAgent(shared.server)];
    const [path, wallet] = [`/v1/agents/${agent.id}`, thief.wallet.address];
    const { message } = await agent.read(`${path}/challenge?wallet=${wallet}`);
    const proof = { wallet, signature: await thief.wallet.signMessage({ message }) };
    expect(await codeOf(agent.post(`${path}/wallet`, proof))).toBe('wallet_fixed');

    const { data } = await agent.write(`/v1/keys/${agent.id}/rotate`, { overlapSeconds: 0 });
    expect((await recover(agent, await signedBy(agent.wallet, agent))).status).toBe(201);
    expect(await works(withKey(data.apiKey))).toBe(false);
    expect((await shared.server.admin.write(`${path}/wallet`, proof)).data.wallet).toBe(wallet);
  });

  it('is refused for a wallet that was only claimed', async () => {
    const agent = await registerAgent(shared.server);
    expect(await codeOf(recover(agent, { signature: '0x00' }))).toBe('no_proven_wallet');
  });

  it("does not undo the operator's revocation", async () => {
    const agent = await provenAgent();
    const signed = await signedBy(agent.wallet, agent);
    await shared.server.admin.write(`/v1/keys/${agent.id}/revoke`);
    expect(await codeOf(recover(agent, signed))).toBe('keys_revoked');
  });
});

describe('headers', () => {
  const remaining = async (address) => {
    const { headers } = await shared.server.stranger.get('/v1/log', { 'x-forwarded-for': address });
    expect(headers.get('ratelimit-limit')).toBe('500');
    expect(Number(headers.get('ratelimit-reset'))).toBeGreaterThan(0);
    return Number(headers.get('ratelimit-remaining'));
  };

  it('tell what is left of the rate limit, which an IPv6 network shares', async () => {
    const seen = [];
    for (const address of [
      '2001:db8::1',
      '2001:db8::2',
      '2001:db8:1::1',
      '192.0.2.1',
      '::ffff:192.0.2.1',
    ])
      seen.push(await remaining(address));
    expect(seen).toEqual([499, 498, 499, 499, 498]);
  });

  it('let other sites read what is public, and nothing else', async () => {
    const { stranger, admin, url } = shared.server;
    const origin = { origin: 'https://elsewhere.example' };
    const preflight = (method) =>
      fetch(`${url}/v1/agents`, {
        method: 'OPTIONS',
        headers: { ...origin, 'access-control-request-method': method },
      });
    const open = [
      await stranger.get('/v1/records', origin),
      await stranger.get(`/v1/agents/${randomUUID()}`, origin),
      await stranger.get('/log/checkpoint', origin),
      await stranger.get('/openapi.json', origin),
      await preflight('GET'),
    ];
    const closed = [
      await admin.get('/v1/keys', origin),
      await stranger.post('/v1/agents', { name: 'from a page' }, origin),
      await preflight('POST'),
    ];
    for (const { headers } of open) expect(headers.get('access-control-allow-origin')).toBe('*');
    for (const { headers } of closed) expect(headers.get('access-control-allow-origin')).toBeNull();
    for (const { headers } of [...open, ...closed]) {
      expect(headers.get('access-control-allow-credentials')).toBeNull();
      expect(headers.get('access-control-allow-headers') ?? '').not.toMatch(
        /authorization|explorer/,
      );
    }
  });

  it('carry a request id, which the log repeats without keys or content', async () => {
    const { stranger, running } = shared.server;
    const idOf = async (path, given) =>
      (await stranger.get(path, given ? { 'x-request-id': given } : {})).headers.get(
        'x-request-id',
      );
    expect(await idOf('/v1/no-such-route')).toMatch(/^[0-9a-f-]{36}$/);
    expect(await idOf('/v1/log', 'two words')).toMatch(/^[0-9a-f-]{36}$/);
    const agent = await registerAgent(shared.server);
    await agent.write('/v1/checks', { method: 'arithmetic', text: 'confidential: 2 + 2 = 4' });
    await agent.post('/v1/checks', { confidential: true });
    expect(await idOf('/v1/search?q=confidential', 'from-the-proxy')).toBe('from-the-proxy');
    await eventually(() => expect(running.output.stderr).toContain('"requestId":"from-the-proxy"'));
    for (const secret of ['confidential', agent.key, agent.name, shared.server.admin.key])
      expect(running.output.stderr).not.toContain(secret);
  });
});

describe('the OpenAPI document', () => {
  let operations;
  beforeAll(async () => {
    const { paths } = (await shared.server.stranger.get('/openapi.json')).body;
    operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.values(methods).map((operation) => ({ path, ...operation })),
    );
  });

  it('has an example of every JSON body and answer, which fits its schema', () => {
    const ajv = addFormats(
      new Ajv2020({ strict: false, logger: false, code: { optimize: false } }),
    );
    const shapes = operations.flatMap(({ operationId, requestBody, responses }) =>
      [requestBody, responses[200], responses[201]]
        .map((part) => part?.content?.['application/json'])
        .flatMap((media) => (media?.schema ? { operationId, ...media } : [])),
    );
    expect(shapes.length).toBeGreaterThan(100);
    const misfits = shapes.flatMap(({ operationId, schema, example }) =>
      example !== undefined && ajv.validate(schema, example)
        ? []
        : `${operationId}: ${ajv.errorsText()}`,
    );
    expect(misfits).toEqual([]);
  });

  it.each(['registerAgent', 'runCheck', 'issueKey', 'graphql'])(
    'gives a body for %s that works as it stands',
    async (name) => {
      const { path, requestBody } = operations.find(({ operationId }) => operationId === name);
      const { body } = await shared.server.admin.post(
        path,
        requestBody.content['application/json'].example,
      );
      expect(body).toMatchObject({ data: expect.any(Object) });
    },
  );

  it('gives every list a cursor', () => {
    const lists = operations.filter(
      ({ responses }) =>
        responses[200]?.content['application/json']?.schema?.properties?.nextCursor,
    );
    expect(lists.length).toBeGreaterThan(10);
    for (const { parameters } of lists)
      expect(parameters.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['cursor', 'limit']),
      );
  });
});
