import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { rangeProof } from '../../libs/trustshell/src/domain/range-proof.js';
import { LLAMA, MISHAPS, useProviders } from '../checks/support/providers.js';
import { Api, registerAgent } from '../support/api.js';
import { runCli } from '../support/cli.js';
import { createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { ALLOWANCE, chainOf, PRICE } from '../support/market.js';
import { tamper } from '../support/sql.js';
import { connectMcp, runTrustshell, startSdk } from './support/client.js';

const SPLIT = 'Tea is better than coffee.';
const providers = useProviders();
beforeEach(() => {
  providers.says.vote = (claim, model) => {
    if (claim === SPLIT) return model === LLAMA ? 'TRUE' : 'FALSE';
    return claim.includes('Lyon') ? 'FALSE' : 'TRUE';
  };
});

let deployment: Deployment;
let server: Node;
let sdk: ReturnType<typeof startSdk>;
let keyless;
let verifierKey: string;

beforeAll(async () => {
  deployment = await createDeployment(providers.settings);
  server = await deployment.start();
  sdk = startSdk(server.url);
  keyless = sdk.client();
  ({ verifierKey } = await server.stranger.read('/v1/log'));
}, 120_000);

afterAll(() => {
  sdk.stop();
  return deployment.remove();
});

function expectReceipt(receipt, type: string) {
  expect(verifyReceipt(receipt, parseVerifierKey(verifierKey))).toMatchObject({ ok: true });
  expect(JSON.parse(receipt.leaf).type).toBe(type);
}

async function register({ withWallet = true } = {}) {
  const privateKey = generatePrivateKey();
  const { address } = privateKeyToAccount(privateKey);
  const name = `Agent-${randomUUID()}`;
  const walletAddress = withWallet ? address : undefined;
  const { agentId: id, apiKey } = await keyless.register({ agentName: name, walletAddress });
  return {
    id,
    name,
    address,
    privateKey,
    api: new Api(server, apiKey),
    client: sdk.client({ apiKey }),
  };
}

it('confines the client to the test server', async () => {
  const other = createServer((_, response) => response.end('{}'));
  const connections = jest.fn();
  await once(other.on('connection', connections).listen(0, '127.0.0.1'), 'listening');
  const health = await keyless.init({ apiUrl: `http://127.0.0.1:${other.address().port}` });
  other.close();
  expect(health.ok).toBe(false);
  expect(connections).not.toHaveBeenCalled();
});

describe('agents', () => {
  it.each(['', '/'])('are served at a base URL that ends in %j', async (end) => {
    const apiUrl = server.url + end;
    expect(await keyless.init({ apiUrl })).toEqual({ ok: true, status: 'ok' });
    expect((await sdk.client({ apiUrl }).getLeaderboard('agents')).kind).toBe('agents');
  });

  it('register, and are found by id or by name', async () => {
    const agentName = 'Ada Ö';
    const agent = await keyless.register({ agentName, description: 'Sums', llmModel: 'any' });
    expect(agent).toMatchObject({ repid: 200, tier: 'PROBATIONARY', erc8004TokenId: null });
    expect((await server.stranger.read(`/v1/agents/${agent.agentId}`)).name).toBe(agentName);
    expect(await keyless.getRepID(agent.agentId)).toMatchObject({
      repid: 200,
      tier: 'PROBATIONARY',
    });
    expect(await keyless.verify('ada ö')).toMatchObject({ repid: 200 });
    await expect(keyless.register({ agentName: 'ADA Ö' })).rejects.toThrow(/409 — name_taken: /);
    await expect(keyless.register({ agentName: ' ' })).rejects.toThrow(/400 — .*agent_name/);
    for (const unknown of ['nobody', randomUUID(), 'a%00b']) {
      await expect(keyless.getRepID(unknown)).rejects.toMatchObject({ status: 404 });
    }
  });

  it("cannot take another's id for a name", async () => {
    const { id } = await register();
    await keyless.register({ agentName: id });
    expect((await keyless.presentProof(id)).statement.agent_id).toBe(id);
  });

  it('register without a name, and get a key that works', async () => {
    const { agentId, privateId, repId } = await keyless.registerHuman({ role: 'reader' });
    const check = { method: 'arithmetic', text: '1 + 1 = 2' };
    expect((await new Api(server, privateId).write('/v1/checks', check)).data.agentId).toBe(
      agentId,
    );
    expect(repId).toBe(200);
  });

  it('have no stake', async () => {
    expect(await keyless.getRepIDStake((await register()).id)).toMatchObject({ stubbed: true });
  });

  it('are minted under our rules, and show it in their passport', async () => {
    const [agent, other] = [await register(), await register()];
    const read = async (path) => (await server.stranger.get(`/api/v1/${path}`)).body;
    const mint = (as: Api, query = '', body = {}) =>
      as.post(`/api/v1/agents/${agent.id}/mint${query}`, body);
    const refusals = [
      await mint(server.stranger),
      await mint(agent.api),
      await mint(other.api),
      await mint(server.admin, '?dry_run=true'),
      await mint(server.admin, '', { agent_uri: 'ipfs://x' }),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([401, 403, 403, 400, 400]);
    expect(refusals[0].body.error).toMatch(/^missing_key: /);
    expect((await read(`passport/${agent.name}`)).identity_erc8004.registered_onchain).toBe(
      'NOT_MINTED',
    );
    expect((await read(`agents/${agent.id}/onchain`)).check).toBe('NO_TOKEN');

    const { tokenId, ownerAddress, receipt } = (await mint(server.admin)).body;
    expectReceipt(receipt, 'identity.requested');
    expect(await read(`passport/${agent.name}`)).toMatchObject({
      agent: { agent_id: agent.id },
      identity_erc8004: {
        registered_onchain: 'MINTED',
        token_id: tokenId,
        contract_address: '0x8004A818BFB912233c491871b3d84c89A494BD9e',
      },
    });
    expect(await read(`agents/${agent.id}/onchain`)).toEqual({
      check: 'OWNER_FOUND',
      onChainOwner: ownerAddress,
      dbConservator: ownerAddress,
      dbTokenId: tokenId,
    });
    expect((await mint(server.admin)).status).toBe(409);
  });
});

describe('the range proof', () => {
  it("passes the client's verifier, and comes with an attestation that passes ours", async () => {
    const { id, name } = await register();
    expect(await keyless.presentProof(name, { verify: true })).toMatchObject({
      statement: { agent_id: id, repid_score: 200, threshold: 9, tier: 'PROBATIONARY' },
      verification: { verified: true },
    });
    const { text } = await server.stranger.get(`/api/v1/repid/${id}/proof`);
    const args = ['repid', 'verify', '-', '--key', verifierKey, '--agent', id, '--at-least', '200'];
    expect((await runCli(args, {}, text)).code).toBe(0);
  });

  it('can be made for any agent and score, which is why it proves nothing', async () => {
    const statements = fc.record({
      agent_id: fc.oneof(fc.uuid(), fc.string()),
      threshold: fc.constantFrom(9, 499, 999, 4999, 7999),
      above: fc.integer({ min: 1, max: 2001 }),
    });
    for (const { above, ...rest } of fc.sample(statements, { seed: 5, numRuns: 20 })) {
      const statement = { ...rest, repid_score: rest.threshold + above, tier: 'ANY' };
      const proof = rangeProof(statement).toString('base64');
      expect(await keyless.verifyProof(proof, statement)).toMatchObject({ verified: true });
      const higher = { ...statement, repid_score: statement.repid_score + 1 };
      expect(await keyless.verifyProof(proof, higher)).toMatchObject({ verified: false });
    }
  });
});

describe('verdicts', () => {
  const [TRUE, FALSE] = ['Paris is in France.', 'Lyon is in Spain.'];
  const classify = async (text: string) => {
    const labels = ['pass', 'veto', 'not-checked'];
    const { status, body } = await server.stranger.post('/api/v1/classify', { text, labels });
    expect(status).toBe(200);
    return body;
  };

  it('pass and veto by two votes, with no key, and name their receipt', async () => {
    const before = (await keyless.getFactCheckCount()).total;
    const passed = await keyless.score(TRUE);
    expect(passed).toMatchObject({
      verdict: 'PASS',
      trustScore: 100,
      familiesUsed: 2,
      agreement: 1,
    });
    expect(passed.evidence).toEqual([
      expect.stringContaining(':TRUE'),
      expect.stringContaining(':TRUE'),
    ]);
    expect(passed.decisionReason).toContain(passed.sessionId);
    expectReceipt(await server.stranger.read(`/v1/receipts/${passed.proofHash}`), 'check.recorded');
    expect(await keyless.verifyOutput(FALSE)).toMatchObject({
      ok: false,
      verdict: 'VETO',
      trustScore: 0,
    });
    expect((await keyless.getFactCheckCount()).total).toBe(before + 2);

    const { lenses } = await keyless.getLeaderboard('models');
    expect(lenses.performance.models).toMatchObject([{ asked: 2, answer_rate: 1 }, { asked: 2 }]);
    expect((await server.stranger.get('/api/v1/hal/stats')).body).toMatchObject({
      quorum_families: 2,
      quorum_health: { basis: 'measured', configured_providers: 2, answering_providers: 2 },
    });
  });

  it("are an agent's with its key, and are refused to a read-only key", async () => {
    const { id, client } = await register();
    const { sessionId } = await client.score('6 * 7 = 42');
    expect((await server.stranger.read(`/v1/checks/${sessionId}`)).agentId).toBe(id);
    const { apiKey } = (await server.admin.write('/v1/keys', { role: 'read-only' })).data;
    await expect(sdk.client({ apiKey }).score('6 * 7 = 42')).rejects.toMatchObject({ status: 403 });
  });

  it('never reach the client as a pass when undecided', async () => {
    for (const text of [SPLIT, '', 'word '.repeat(400)]) {
      await expect(keyless.verifyOutput(text)).rejects.toThrow('422 Not Checked');
    }
    for (const fault of ['unauthorized', 'server_error', 'malformed']) {
      providers.mishap = ({ to }, response) => to === LLAMA && MISHAPS[fault](response);
      await expect(keyless.verifyOutput(TRUE)).rejects.toThrow('503 Not Checked');
      expect((await classify(TRUE)).label).toBe('not-checked');
    }
  });

  it('are labels for later clients, with who decided', async () => {
    const passed = await classify(TRUE);
    expect(passed).toMatchObject({ label: 'pass', by: 'votes', deciders: passed.voters });
    expect(passed.voters).toEqual(Array(2).fill(expect.stringMatching(/^[a-z0-9-]{1,32}$/)));
    expect(passed.votes.map(({ verdict }) => verdict)).toEqual(['TRUE', 'TRUE']);
    expectReceipt(
      await server.stranger.read(`/v1/receipts/${passed.receipt_id}`),
      'check.recorded',
    );
    expect(await classify(FALSE)).toMatchObject({ label: 'veto', by: 'votes' });
    expect(await classify(SPLIT)).toMatchObject({ label: 'not-checked', by: 'votes' });
    expect(await classify('2 + 2 = 5')).toMatchObject({ label: 'veto', by: 'arithmetic' });
    expect(await classify('')).toMatchObject({ label: 'not-checked', by: 'skipped' });
  });

  it('are not-checked at the deadline', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    providers.says.vote = () => held;
    expect(await classify(TRUE)).toMatchObject({ label: 'not-checked', by: 'deadline' });
    release('TRUE');
  });
});

describe('buying', () => {
  const payload = { expression: '17 * 23' };

  async function openShop({ withWallet = true, ...listing } = {}) {
    const [seller, buyer] = [await registerAgent(server), await register({ withWallet })];
    await server.admin.write('/v1/dev/faucet', {
      address: buyer.address,
      amount: String(ALLOWANCE),
    });
    await server.admin.write(`/v1/agents/${buyer.id}/vouch`);
    const type = `Sums ${randomUUID()}`;
    const offer = {
      name: 'Sums',
      type,
      price: String(PRICE),
      acceptance: { method: 'arithmetic' },
    };
    await seller.write('/v1/services', { ...offer, ...listing });

    const [service] = (await keyless.listServices({ type: type.toUpperCase() })).services;
    const order = (more = {}) =>
      buyer.client.executeA2A({ buyerAgentId: buyer.id, serviceId: service.id, payload, ...more });
    const sign = ({ payTo: to, maxAmountRequired: amount }, more = {}) =>
      keyless.buildX402Payment({ privateKey: buyer.privateKey, to, amount, ...more });
    const termsOf = ({ paymentRequired }) => paymentRequired.accepts[0];
    const { balanceOf } = await chainOf(server);
    return {
      seller,
      buyer,
      service,
      order,
      sign,
      termsOf,
      buy: async () => order({ xPaymentHeader: await sign(termsOf(await order())) }),
      deliver: (id, text) => seller.write(`/v1/purchases/${id}/delivery`, { result: { text } }),
      poll: (id) => buyer.client.pollUntilSettled(id, { intervalMs: 50, timeoutMs: 45_000 }),
      balances: async () => [
        await balanceOf(buyer.address),
        await balanceOf(seller.wallet.address),
      ],
    };
  }

  it('pays the seller for work that checks out, and refunds work that does not', async () => {
    const shop = await openShop();
    const good = await shop.buy();
    expect(good).toMatchObject({
      status: 'escrowed',
      providerAgentId: shop.seller.id,
      agreedPriceUsdcRaw: 10_000,
    });
    expect(good.settlementId).toMatch(/^0x[0-9a-f]{64}$/);
    expect(await shop.balances()).toEqual([ALLOWANCE - PRICE, 0n]);
    await shop.deliver(good.contractId, '17 * 23 = 391');
    expect(await shop.poll(good.contractId)).toMatchObject({
      status: 'settled',
      result: { text: '17 * 23 = 391' },
    });
    expect(await shop.balances()).toEqual([ALLOWANCE - PRICE, PRICE]);
    expect((await keyless.getContractStatus(good.contractId)).result).toBeUndefined();

    const { repid } = await shop.buyer.api.read(`/v1/agents/${shop.seller.id}?fresh=true`);
    expect(repid.score).toBeGreaterThan(200);
    expect((await keyless.verify(shop.seller.id)).repid).toBe(repid.score);
    const board = await keyless.getLeaderboard('agents');
    expect(board.agents).toContainEqual(
      expect.objectContaining({ agentId: shop.seller.id, repidTotal: repid.score }),
    );
    expect(board.totalAgents).toBe(board.agents.length);

    const bad = await shop.buy();
    expect(await shop.balances()).toEqual([ALLOWANCE - 2n * PRICE, PRICE]);
    await shop.deliver(bad.contractId, '17 * 23 = 392');
    expect((await shop.poll(bad.contractId)).status).toBe('cancelled');
    expect(await shop.balances()).toEqual([ALLOWANCE - PRICE, PRICE]);
  });

  it('shows work that the buyer is to judge as fulfilled', async () => {
    const shop = await openShop({ acceptance: { method: 'buyer' } });
    const { contractId } = await shop.buy();
    await shop.deliver(contractId, 'A poem');
    expect(await shop.poll(contractId)).toMatchObject({
      status: 'fulfilled',
      result: { text: 'A poem' },
    });
    await shop.buyer.api.write(`/v1/purchases/${contractId}/dispute`);
    expect((await shop.poll(contractId)).status).toBe('disputed');
  });

  it('asks for the same address each time, and takes only a right payment, once', async () => {
    const shop = await openShop();
    const [first, second] = [await shop.order(), await shop.order()];
    expect(second.contractId).not.toBe(first.contractId);
    const terms = shop.termsOf(first);
    expect(shop.termsOf(second)).toEqual(terms);
    expect(terms).toMatchObject({
      scheme: 'exact',
      network: 'base-sepolia',
      maxAmountRequired: '10000',
    });

    const refusal = async (xPaymentHeader) =>
      (await shop.order({ xPaymentHeader })).paymentRequired.error;
    expect(await refusal(await shop.sign(terms, { to: shop.seller.wallet.address }))).toMatch(
      /recipient_mismatch/,
    );
    expect(await refusal(await shop.sign(terms, { amount: '9999' }))).toMatch(/value_mismatch/);
    expect(await refusal(await shop.sign(terms, { validForSeconds: -60 }))).toMatch(/has expired/);
    await expect(refusal('not base64')).rejects.toThrow(/400 — invalid_payload: X-PAYMENT/);
    expect(await shop.balances()).toEqual([ALLOWANCE, 0n]);

    const xPaymentHeader = await shop.sign(terms);
    expect((await shop.order({ xPaymentHeader })).status).toBe('escrowed');
    expect(await refusal(xPaymentHeader)).toMatch(/nonce_already_used/);
    expect(await shop.balances()).toEqual([ALLOWANCE - PRICE, 0n]);
  });

  it('takes one payment for a contract however many race, with receipts that erasure reaches', async () => {
    const shop = await openShop();
    const { api } = shop.buyer;
    const { body: created } = await api.post('/api/v1/contracts', {
      service_id: shop.service.id,
      payload,
    });
    expectReceipt(created.receipt, 'order.drafted');
    const escrow = (headers = {}, as = api) =>
      as.post(`/api/v1/contracts/${created.id}/escrow`, {}, headers);
    const [terms] = (await escrow()).body.accepts;
    const headers = await Promise.all(
      [1, 2, 3].map(async () => ({ 'x-payment': await shop.sign(terms) })),
    );
    expect((await escrow(headers[0], shop.seller)).status).toBe(403);

    const answers = await Promise.all(headers.map((each) => escrow(each)));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
    const winner = answers.findIndex(({ status }) => status === 201);
    expectReceipt(answers[winner].body.receipt, 'purchase.ordered');
    expect((await escrow(headers[winner])).body.receipt.id).toBe(created.id);
    expect((await escrow()).status).toBe(409);
    expect(await shop.balances()).toEqual([ALLOWANCE - PRICE, 0n]);

    await shop.seller.write(`/v1/purchases/${created.id}/decline`);
    await shop.poll(created.id);
    await server.admin.write(`/v1/receipts/${created.id}/erase`);
    expect((await server.admin.read(`/v1/receipts/${created.receipt.id}`)).content).toBeUndefined();
  });

  it('neither asks nor takes more than the price of the contract', async () => {
    const shop = await openShop();
    const { api } = shop.buyer;
    const { body } = await api.post('/api/v1/contracts', { service_id: shop.service.id, payload });
    const escrow = (headers = {}) => api.post(`/api/v1/contracts/${body.id}/escrow`, {}, headers);
    const [terms] = (await escrow()).body.accepts;
    await shop.seller.write(`/v1/services/${shop.service.id}/price`, { price: '20000' });
    for (const headers of [{}, { 'x-payment': await shop.sign(terms, { amount: '20000' }) }])
      expect(await escrow(headers)).toMatchObject({ status: 409, body: { code: 'price_raised' } });
    expect(await shop.balances()).toEqual([ALLOWANCE, 0n]);
  });

  it('keeps our rules on who may buy what', async () => {
    const shop = await openShop();
    const order = { serviceId: shop.service.id, buyerAgentId: shop.buyer.id, payload };
    await expect(keyless.executeA2A(order)).rejects.toThrow(/401 — missing_key/);
    await expect(shop.order({ buyerAgentId: shop.seller.id })).rejects.toThrow(
      /403 — not_your_agent/,
    );
    await expect(shop.order({ agreedPriceUsdcRaw: 9999 })).rejects.toThrow(/422 — offer_too_low/);
    expect((await shop.order({ agreedPriceUsdcRaw: 20_000 })).agreedPriceUsdcRaw).toBe(10_000);
    await expect(shop.order({ payload: {} })).rejects.toThrow(/422 — uncheckable_order/);
    await server.admin.write(`/v1/agents/${shop.buyer.id}/caps`, { perPurchase: '9999' });
    await expect(shop.order()).rejects.toThrow(/403 — purchase_cap/);
    await expect(keyless.getContractStatus(randomUUID())).rejects.toMatchObject({ status: 404 });
  });

  it('lets a buyer with no registered wallet pay, once a payment has named one', async () => {
    const shop = await openShop({ withWallet: false });
    await expect(shop.order()).rejects.toThrow(/register the buyer with a walletAddress/);
    const guess = { payTo: shop.seller.wallet.address, maxAmountRequired: '10000' };
    const terms = shop.termsOf(await shop.order({ xPaymentHeader: await shop.sign(guess) }));
    expect((await shop.order({ xPaymentHeader: await shop.sign(terms) })).status).toBe('escrowed');
  });

  it('filters, counts and pages the catalogue', async () => {
    const seller = await registerAgent(server);
    const ids = [];
    for (const price of ['10000', '20000', '30000', '40000', '999999999999999999']) {
      const offer = {
        name: price,
        type: 'paged',
        price,
        acceptance: { method: 'arithmetic' },
        minRepid: 300,
      };
      ids.push((await seller.write('/v1/services', offer)).data.id);
    }
    await seller.write(`/v1/services/${ids[3]}/delist`);
    const prices = async (options) => {
      const { services, count } = await keyless.listServices({ provider: seller.name, ...options });
      return [count, services.map(({ basePriceUsdcRaw }) => basePriceUsdcRaw)];
    };
    expect(await prices({ limit: 1, offset: 1 })).toEqual([3, [20_000]]);
    expect(await prices({ minPriceUsdcRaw: 20_000, includeInactive: true })).toEqual([
      3,
      [40_000, 30_000, 20_000],
    ]);
    expect(await prices({ maxPriceUsdcRaw: 10_000, type: 'Paged' })).toEqual([1, [10_000]]);
    expect(await prices({ provider: 'nobody' })).toEqual([0, []]);
    expect(await keyless.getService(ids[3])).toEqual({
      id: ids[3],
      providerAgentId: seller.id,
      serviceType: 'paged',
      serviceName: '40000',
      description: null,
      basePriceUsdcRaw: 40_000,
      minRepidToPurchase: 300,
      active: false,
    });
    await expect(keyless.getService(ids[4])).rejects.toMatchObject({ status: 422 });
    await expect(keyless.getService('nothing')).rejects.toMatchObject({ status: 404 });

    await server.admin.write(`/v1/receipts/${ids[1]}/erase`);
    expect(await prices({})).toEqual([2, [30_000, 10_000]]);
    expect(await prices({ type: 'paged' })).toEqual([2, [30_000, 10_000]]);
    expect(await prices({ type: 'page' })).toEqual([0, []]);
  });

  it('lets an unpaid contract expire', async () => {
    const shop = await openShop();
    const unpaid = await shop.order();
    expect((await shop.buyer.client.getContractStatus(unpaid.contractId)).status).toBe('pending');
    const { client } = await chainOf(server);
    await client.request({ method: 'evm_increaseTime', params: [600] });
    await client.request({ method: 'evm_mine', params: [] });
    expect((await shop.poll(unpaid.contractId)).status).toBe('cancelled');
    const late = { 'x-payment': await shop.sign(shop.termsOf(unpaid)) };
    const { body } = await shop.buyer.api.post(
      `/api/v1/contracts/${unpaid.contractId}/escrow`,
      {},
      late,
    );
    expect(body.code).toBe('contract_expired');
  });
});

describe('the command line', () => {
  it('exits as it documents', async () => {
    const { name } = await register();
    const cases = [
      [['verify', '17 * 23 = 391'], 0, /✓ PASS.*Receipt /s],
      [['verify', '17 * 23 = 392'], 1, /✗ VETO {2}trust 0/],
      [['verify', SPLIT], 3, /422 Not Checked/],
      [['verify'], 2, /requires/],
      [['repid', name], 0, /RepID 200 {2}\(PROBATIONARY\)/],
      [['repid', 'nobody'], 3, /404/],
      [['proof', name, '--verify'], 0, /verified {2}✓/],
      [['proof', 'nobody'], 3, /404/],
      [['badge', name], 0, /<svg.*ZK-verified/s],
      [['badge', 'nobody', '--markdown'], 3, /404/],
    ] as const;
    for (const [args, code, output] of cases) {
      const { stdout, stderr, ...ended } = await runTrustshell(server.url, [...args]);
      expect([args, ended.code, stdout + stderr]).toEqual([
        args,
        code,
        expect.stringMatching(output),
      ]);
    }
  });
});

it('answers every tool of the MCP server', async () => {
  const { name } = await register();
  const mcp = await connectMcp(server.url);
  const call = async (tool, input) => {
    const { content, isError } = await mcp.callTool({ name: tool, arguments: input });
    return isError ? content[0].text : JSON.parse(content[0].text);
  };
  try {
    const { tools } = await mcp.listTools();
    expect(tools.map((tool) => tool.name)).toEqual(['verify', 'getLeaderboard', 'getRepID']);
    expect(await call('verify', { text: '2 + 2 = 4' })).toMatchObject({ verdict: 'PASS' });
    expect(await call('verify', { text: '2 + 2 = 5' })).toMatchObject({ verdict: 'VETO' });
    expect(await call('verify', { text: SPLIT })).toMatch(/422 Not Checked/);
    expect(await call('getRepID', { agentId: name })).toMatchObject({ repid: 200 });
    expect((await call('getLeaderboard', { board: 'agents' })).agents.length).toBeGreaterThan(0);
    expect((await call('getLeaderboard', { board: 'models' })).disclaimer).toMatch(/do not say/);
  } finally {
    await mcp.close();
  }
});

describe('the log', () => {
  it('holds an ordinary record of each write, which a repeat does not add to', async () => {
    const writes = [
      ['agents/register', { agent_name: 'Once' }, 'agent.registered'],
      ['agents/human', {}, 'agent.registered'],
      ['hal/evaluate', { text: '3 * 3 = 9' }, 'check.recorded'],
    ] as const;
    for (const [path, body, type] of writes) {
      const send = () => server.stranger.post(`/api/v1/${path}`, body, { 'idempotency-key': path });
      const { receipt } = (await send()).body;
      expectReceipt(receipt, type);
      expect((await send()).body.receipt.id).toBe(receipt.id);
    }
  });

  it('is audited, and every networked method has then been called', async () => {
    const { chainStatus, totalEntries } = await keyless.audit();
    expect(chainStatus).toBe('VALID');
    expect(totalEntries).toBeGreaterThan(50);
    const local = ['constructor', 'subscribe', 'emit', 'getHeaders', 'verifyProofLocally'];
    expect((await keyless.methods()).filter((name) => !sdk.called.has(name)).sort()).toEqual(
      local.sort(),
    );
  });

  it('reports an edited record, and keeps the daily cap and the rate limit, over https too', async () => {
    const { id } = await register();
    await server.stop();
    await tamper(
      deployment,
      `UPDATE records SET leaf = replace(leaf, 'anonymous', 'operator') WHERE id = '${id}'`,
    );
    const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(deployment.dataDir, name));
    execFileSync(
      'openssl',
      `req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out ${cert} -keyout ${key}`.split(
        ' ',
      ),
      { stdio: 'ignore' },
    );
    const limits = { RATE_LIMIT: '5', DAILY_CAP: '0' };
    const { url } = await deployment.start(['serve'], { ...limits, TLS_CERT: cert, TLS_KEY: key });
    expect(url).toMatch(/^https:/);
    const secure = startSdk(url, { NODE_EXTRA_CA_CERTS: cert });
    try {
      const client = secure.client();
      expect(await client.audit()).toMatchObject({ chainStatus: 'CHAIN_BREAK', firstBreakId: id });
      await expect(client.verifyOutput('Paris is in France.')).rejects.toMatchObject({
        status: 429,
      });
      expect((await client.verifyOutput('1 + 1 = 2')).ok).toBe(true);
      const tries = await Promise.allSettled(
        Array.from({ length: 12 }, () => client.registerHuman()),
      );
      expect(tries.find(({ status }) => status === 'rejected').reason.message).toMatch(
        /429 — rate_limited/,
      );
    } finally {
      secure.stop();
    }
  });
});
