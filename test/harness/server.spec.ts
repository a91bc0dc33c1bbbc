import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '#harness/memory';
import { CLAIM, QWEN, useProviders } from '../checks/support/providers.js';
import { registerAgent } from '../support/api.js';
import { ADMIN_KEY, createDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { expectRecordsToFitTheirSchemas } from '../support/market.js';
import { useMachines } from './support/machine.js';

const newMachine = useMachines();
const providers = useProviders();
let deployment, server;

beforeAll(async () => {
  deployment = await createDeployment(providers.settings);
  server = await deployment.start();
}, 120_000);
afterAll(() => deployment.remove());

let verifierKey;

/** A machine whose store has an agent, as `init --pai` leaves it. */
async function connected() {
  const [machine, { id: agentId, key: apiKey }] = [newMachine(), await registerAgent(server)];
  verifierKey ??= (await server.admin.read('/v1/log')).verifierKey;
  await machine.store.writeJson('agent.json', { url: server.url, verifierKey, agentId, apiKey });
  return Object.assign(machine, {
    id: agentId,
    operator: (args) =>
      machine.json(args, {
        env: { COUNTERFOIL_URL: server.url, COUNTERFOIL_ADMIN_KEY: ADMIN_KEY },
      }),
    decision: async (tool) => (await machine.json(`guard --tool ${tool}`)).decision,
    /** Points the store at a path of this server under which no route exists. */
    loseServer() {
      const kept = machine.stored('agent.json');
      machine.write(
        join(machine.home, 'agent.json'),
        kept.replace(server.url, `${server.url}/v1/gone`),
      );
      return () => machine.write(join(machine.home, 'agent.json'), kept);
    },
  });
}

it('registers one agent to a store, keeps its key from the screen, and sends no answer', async () => {
  const machine = newMachine();
  const answers = ['--answers', 'review code|a dollar a day|'];
  await machine.ok(['init', '--pai', '--name', 'agent 1', '--url', server.url, ...answers]);
  const { agentId, apiKey, ...pinned } = JSON.parse(machine.stored('agent.json'));
  expect(pinned).toEqual({
    url: server.url,
    verifierKey: (await server.admin.read('/v1/log')).verifierKey,
  });
  const size = (await server.admin.read('/v1/stats')).agents;
  const again = await machine.ok(['init', '--pai', '--name', 'another', '--url', server.url]);
  expect(again).toContain(`already ${agentId}`);
  expect(again).not.toContain(apiKey);
  expect((await server.admin.read('/v1/stats')).agents).toEqual(size);
  expect(await machine.json('profile')).toMatchObject({
    context: { text: 'review code', shared: false },
    constraints: { text: 'a dollar a day' },
  });
  expect((await server.admin.read(`/v1/receipts/${agentId}`)).content.value).toEqual({
    name: 'agent 1',
  });
  expect(machine.contents().filter(({ mode }) => mode & 0o077)).toEqual([]);

  const adopt = (key) =>
    newMachine().run(['init', '--pai', '--agent', agentId, '--url', server.url], {
      env: { COUNTERFOIL_API_KEY: key },
    });
  expect([(await adopt(ADMIN_KEY)).code, (await adopt(apiKey)).code]).toEqual([1, 0]);
});

it('guards by a signed copy with no server, and by nothing that was changed or is for another', async () => {
  const [machine, other] = await Promise.all([connected(), connected()]);
  await machine.operator(`grant ${machine.id} --role reviewer --tools Read,Grep --ask Bash`);
  await server.admin.write(`/v1/agents/${other.id}/tools`, { role: 'anything', tools: ['*'] });
  await machine.ok('guard policy --allow * --deny Grep');
  await server.admin.write('/v1/log/rotate-key');
  await Promise.all([machine.ok('guard refresh'), other.ok('guard refresh')]);

  machine.loseServer();
  expect(await Promise.all(['Read', 'Bash', 'Grep', 'Write'].map(machine.decision))).toEqual([
    'allow',
    'ask',
    'deny',
    'deny',
  ]);
  for (const copy of [
    machine.stored('grant.json').replace('Grep', 'Write'),
    other.stored('grant.json'),
  ]) {
    machine.write(join(machine.home, 'grant.json'), copy);
    expect(await machine.decision('Write')).toBe('deny');
  }
  rmSync(join(machine.home, 'grant.json'));
  expect(await machine.decision('Read')).toBe('deny');
});

it('shows a revocation to my_job at once, and to the guard when its copy expires', async () => {
  const machine = await connected();
  const { data, call } = await machine.mcp();
  await machine.operator(`grant ${machine.id} --role reviewer --tools Read --copy-seconds 3`);
  expect((await data('my_job')).grant).toMatchObject({
    status: 'granted',
    role: 'reviewer',
    tools: ['Read'],
  });
  // On a slow machine a copy this short-lived can expire on its way.
  await eventually(async () => expect(await machine.decision('Read')).toBe('allow'));

  const restore = machine.loseServer();
  expect((await call('my_job')).isError).toBe(true);
  const [, expiresAt] = /"expiresAt":"(.*?)"/.exec(JSON.parse(machine.stored('grant.json')).note);
  await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(expiresAt)));
  expect((await machine.json('guard --tool Read')).reason).toMatch(/no current copy/);
  restore();

  await machine.operator(`grant revoke ${machine.id}`);
  expect((await data('my_job')).grant).toMatchObject({ status: 'revoked', tools: [] });
  const denial = { decision: 'deny', reason: 'the operator revoked the grant' };
  await eventually(async () => expect(await machine.json('guard --tool Read')).toEqual(denial));
});

it('sends outcomes only when told to, once, as self-reported receipts that earn nothing', async () => {
  const machine = await connected();
  await server.admin.write(`/v1/agents/${machine.id}/vouch`);
  const repid = async () => (await server.admin.read(`/v1/agents/${machine.id}?fresh=true`)).repid;
  const before = await repid();
  const reports = () =>
    server.admin.read(`/v1/records?type=outcome.reported&agentId=${machine.id}`);

  await machine.trust('true');
  await machine.ok('learn job add ship statement');
  await machine.ok('learn check add --job ship --id tests --cmd true');
  await machine.ok('learn check run tests');
  await machine.decision('Read');
  expect(await reports()).toEqual([]);

  const { receipt } = await machine.json('check command true --record');
  expect(JSON.parse(receipt.leaf).facts).toEqual({
    agentId: machine.id,
    kind: 'command',
    evidenceClass: 'self-reported',
  });
  expect(JSON.stringify(receipt)).not.toContain(machine.root);
  await machine.ok([
    'verify',
    machine.write('receipt.json', JSON.stringify(receipt)),
    '--key',
    verifierKey,
  ]);

  const sent = (await machine.json('sync')).receipts;
  expect(sent.map(({ content }) => content.value.report)).toMatchObject([
    { kind: 'command', verdict: 'SUPPORTED' },
    { kind: 'guard-log', entries: 1 },
  ]);
  // As if it had died before keeping the receipts.
  rmSync(join(machine.home, 'receipts.jsonl'));
  await machine.ok('sync');
  expect(await reports()).toHaveLength(3);

  expect(await repid()).toEqual(before);
  expect((await server.admin.get(`/v1/checks/${receipt.id}`)).status).toBe(404);
  expect(await server.admin.read(`/v1/checks?agentId=${machine.id}`)).toEqual([]);
  expect((await server.admin.post('/v1/self-reports', sent[0].content.value.report)).status).toBe(
    403,
  );
  await expectRecordsToFitTheirSchemas(server);

  rmSync(join(machine.home, 'guard.jsonl'));
  expect(await machine.json('inspect')).toMatchObject({
    ok: false,
    fault: expect.stringContaining('cut short'),
  });
});

it("releases by quorum only on two families' votes, on the note as it stands, from its own server", async () => {
  const machine = await connected();
  for (const text of [CLAIM, '17 * 23 = 391', `${CLAIM} Ask ada@example.org.`])
    await remember(machine.store, { text, source: 'a page', trusted: false });
  const release = async (id, env = {}) =>
    (await machine.run(`quarantine release ${id} --check hal`, { env })).code;

  expect(await release(1, { COUNTERFOIL_URL: `${server.url}/v1/other` })).toBe(3);
  expect(await release(2)).toBe(3);
  expect(await release(3)).toBe(3);
  expect(providers.calls).toEqual([]);
  expect(await server.admin.read(`/v1/checks?agentId=${machine.id}`)).toHaveLength(1);

  providers.says.vote = (_claim, model) => (model === QWEN ? 'UNSURE' : 'TRUE');
  expect(await release(1)).toBe(3);
  providers.says.vote = () => 'FALSE';
  expect(await release(1)).toBe(1);
  expect((await machine.json('recall')).notes).toEqual([]);

  providers.says.vote = () => 'TRUE';
  expect(await release(1)).toBe(0);
  expect((await machine.json('recall')).notes).toEqual([
    { id: 1, text: CLAIM, provenance: 'verified' },
  ]);
});

// Last, since it erases a record that the others may read.
it('lets only the operator grant, and an agent read only its own', async () => {
  const [agent, other] = [await registerAgent(server), await registerAgent(server)];
  const [path, grant] = [`/v1/agents/${agent.id}/tools`, { role: 'reviewer', tools: ['Read'] }];
  for (const route of [path, `${path}/revoke`])
    expect((await agent.post(route, grant)).status).toBe(403);
  for (const route of [path, `${path}/signed`]) expect((await other.get(route)).status).toBe(403);
  expect((await server.admin.post(path, { ...grant, tools: ['a*b'] })).body.field).toMatch(
    /^tools/,
  );

  const { receipt } = await server.admin.write(path, grant);
  expect(receipt.leaf).not.toMatch(/reviewer|Read/);
  expect(await agent.read(path)).toEqual({
    agentId: agent.id,
    status: 'granted',
    ...grant,
    ask: [],
    copySeconds: 300,
  });

  await server.admin.write(`/v1/receipts/${receipt.id}/erase`);
  await eventually(async () =>
    expect(await agent.read(path)).toMatchObject({ status: 'revoked', tools: [] }),
  );
  const revoke = async () => (await server.admin.write(`${path}/revoke`)).receipt.id;
  expect(await revoke()).toBe(await revoke());
});
