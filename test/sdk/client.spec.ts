import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { Counterfoil, VerificationError, waitUntil } from '#sdk';
import { CLAIM, PAGES, useProviders } from '../checks/support/providers.js';
import { ACCESS } from '../interfaces/access-table.js';
import { ADMIN_KEY, useServer } from '../support/deployment.js';
import { collect, gather, PAYLOAD, SUM, type Parties } from './support/parties.js';
import { editing, useProxy } from './support/proxy.js';

const providers = useProviders();
const settings = { ALLOW_PRIVATE_URLS: 'true' };
beforeAll(() => void Object.assign(settings, providers.settings));
const shared = useServer(settings);
const proxy = useProxy(() => shared.server.url);
let world: Parties;

beforeAll(async () => {
  world = await gather(shared.server);
});

describe('the client', () => {
  it('reads what REST reads', async () => {
    const { buyer, seller, service } = world;
    const purchase = await world.trade();
    expect(purchase).toMatchObject({
      status: 'settled',
      payload: PAYLOAD,
      result: { text: SUM.text },
    });
    const rest = (path: string) => buyer.http.data(path);
    expect(purchase).toEqual(await rest(`/v1/purchases/${purchase.id}`));
    expect(await buyer.check(purchase.check.id)).toEqual(
      await rest(`/v1/checks/${purchase.check.id}`),
    );
    expect(await buyer.service(service.id)).toEqual(service);
    expect(await buyer.findAgent(` ${seller.name.toUpperCase()} `)).toMatchObject({
      id: seller.id,
    });
    const { payload, result } = await world.stranger.purchase(purchase.id);
    expect([payload, result]).toEqual([undefined, undefined]);
    expect(await world.trade('17 * 23 = 400')).toMatchObject({ status: 'refunded' });
  });

  it('takes ids and addresses in any letter case, and any text or key', async () => {
    const { buyer, seller, admin } = world;
    const comment = 'NUL \0, "quotes", \u{1f9fe}\r\n';
    const rated = await buyer.rateAgent({ agentId: seller.id.toUpperCase(), rating: 0, comment });
    expect((await seller.record(`0x${rated.receipt.leafHash.toUpperCase()}`)).content).toEqual({
      comment,
    });
    const address = buyer.wallet.address.toLowerCase() as `0x${string}`;
    expect((await admin.faucet({ address, amount: '1' })).data.amount).toBe('1');
    const value = JSON.parse('{"__proto__": 1, "toJSON": -0, "constructor": 1e-7}');
    const check = await buyer.runCheck({
      method: 'json-schema',
      schema: { type: 'object' },
      value,
    });
    expect(check.data.verdict).toBe('SUPPORTED');
  });

  it('refuses what it could not send as it is, and keeps an id within its segment', async () => {
    const client = world.buyer.through(proxy.url);
    const sending = (value) => client.runCheck({ method: 'json-schema', schema: {}, value });
    await expect(sending({ total: NaN })).rejects.toThrow('total: JSON cannot hold the number NaN');
    await expect(sending(1n)).rejects.toMatchObject({ name: 'InputError' });
    await expect(client.agent('..')).rejects.toMatchObject({ name: 'InputError' });
    await expect(client.agent('')).rejects.toMatchObject({ name: 'InputError' });
    expect(proxy.asked).toEqual([]);
    await expect(client.agent('../log?')).rejects.toMatchObject({ status: 404 });
    expect(() => new Counterfoil({ url: proxy.url, verifierKey: undefined })).toThrow('required');
  });

  it('sends a body as it stood at the call', async () => {
    const body = { agentId: world.seller.id, rating: 0 };
    const calls = [1, 2, 3].map((rating) => world.buyer.rateAgent(Object.assign(body, { rating })));
    expect((await Promise.all(calls)).map(({ data }) => data.rating)).toEqual([1, 2, 3]);
  });

  it("passes on the server's reason, and never shows its key", async () => {
    const { buyer, seller } = world;
    const error = await buyer.rateAgent({ agentId: seller.id, rating: 101 }).catch((each) => each);
    expect(error).toMatchObject({ status: 400, code: 'invalid_field', field: 'rating' });
    const shown = inspect([error, buyer.through(proxy.url)], { depth: null, showHidden: true });
    expect(shown).not.toContain(buyer.apiKey);
  });

  it('verifies a batch with one more request, and pages through it', async () => {
    const rater = await world.register();
    const events = Array.from({ length: 450 }, (_, i) => ({
      agentId: world.seller.id,
      rating: i % 101,
    }));
    const { data, receipts } = await rater.through(proxy.url).rateAgents({ events });
    expect([receipts.length, proxy.asked.length]).toEqual([450, 2]);

    const list = rater.through(proxy.url).ratings({ fromAgentId: rater.id });
    expect((await collect(list)).map(({ id }) => id)).toEqual(data.map(({ id }) => id).reverse());
    expect(proxy.asked).toHaveLength(2 + 3);
    expect((await list.page()).data).toHaveLength(50);
  });

  it('makes every move of a purchase', async () => {
    const { admin, buyer, seller } = world;
    const { id: serviceId } = await world.offer({ acceptance: { method: 'buyer' }, minRepid: 10 });
    expect((await seller.repriceService(serviceId, { price: '9000' })).data.price).toBe('9000');
    const ids = [];
    for (let i = 0; i < 4; i++) ids.push((await world.escrowed({ serviceId })).id);
    for (const id of ids.slice(0, 2)) await seller.deliverResult(id, { result: { done: true } });
    await buyer.acceptDelivery(ids[0]);
    await buyer.disputePurchase(ids[1], { reason: 'Half of it.' });
    await admin.resolveDispute(ids[1], { toSeller: '4500' });
    await seller.declinePurchase(ids[2]);
    await expect(buyer.waitForSettlement(ids[3], { timeoutMs: 100 })).rejects.toMatchObject({
      name: 'WaitTimeoutError',
    });
    await admin.cancelPurchase(ids[3], { reason: 'Asked to.' });

    const ends = await Promise.all(ids.map((id) => buyer.waitForSettlement(id)));
    expect(ends.map(({ outcome, payout }) => [outcome, payout.toSeller])).toEqual([
      ['accepted', '9000'],
      ['resolved', '4500'],
      ['declined', '0'],
      ['withdrawn', '0'],
    ]);
    expect((await admin.overturnPurchase(ids[0])).data.overturned).toBe(true);
    expect((await seller.delistService(serviceId)).data.status).toBe('delisted');
    expect((await buyer.service(serviceId)).price).toBe('9000');
  });

  it("manages an agent's standing, wallet and keys", async () => {
    const { admin, stranger } = world;
    const agent = await world.register();
    const { id, wallet } = agent;
    await admin.vouchForAgent(id);
    await admin.requestIdentity(id);
    await waitUntil('a mint', async () => (await agent.agent(id)).identity.status === 'MINTED');
    expect((await agent.requestIdentity(id)).data.identity.status).toBe('MINTED');
    expect((await admin.withdrawVouch(id)).data.vouched).toBe(false);
    expect((await agent.capSpending(id, { perDay: '5' })).data.caps.perDay).toBe('5');
    await admin.grantTools(id, { role: 'Reader', tools: ['Read'] });
    expect((await agent.agentTools(id)).tools).toEqual(['Read']);
    expect((await admin.revokeTools(id)).data.status).toBe('revoked');
    await agent.reportOutcome({ kind: 'guard-log', entries: 1, head: '0'.repeat(64) });
    await admin.grantRepositories(id, { repositories: ['Some/Repo'] });

    const proof = await wallet.signMessage(
      await agent.walletChallenge(id, { wallet: wallet.address }),
    );
    await agent.proveWallet(id, { wallet: wallet.address, signature: proof });
    const rotated = await agent.rotateKey(id, { overlapSeconds: 0 });
    await expect(agent.runCheck(SUM)).rejects.toMatchObject({ status: 401 });
    const signature = await wallet.signMessage(await stranger.recoveryChallenge(id));
    const { data } = await stranger.recoverKey(id, { signature });
    const live = await collect(stranger.as({ id, apiKey: data.apiKey }).keys({ revoked: false }));
    expect(live.map((key) => key.id)).toEqual([data.id]);
    expect(rotated.data.id).not.toBe(data.id);
    const reader = await admin.issueKey({ role: 'read-only' });
    expect((await admin.revokeKey(reader.data.id)).data.revoked).toBe(true);
    await admin.eraseAgent(id);
    expect((await stranger.agent(id)).name).toBeNull();
  });

  // The table is held to the OpenAPI document by its own test.
  it('lacks a method only for files, streams, sessions and the other interfaces', () => {
    const lacking = Object.keys(ACCESS).filter(
      (name) => !name.startsWith('trustshell') && typeof world.admin[name] !== 'function',
    );
    const exempt = `agentBadge agentRegistration purchaseFeedbackFile exportRecords tile metrics
      checkEvents session signIn signOut graphql graphqlSchema mcp mcpStream`;
    expect(lacking.sort()).toEqual(exempt.split(/\s+/).sort());
  });

  it('erases what was named, and notices the erasure of something else', async () => {
    const { admin, buyer } = world;
    const [first, second] = [await buyer.runCheck(SUM), await buyer.runCheck(SUM)];
    const erased = await admin.eraseRecord(first.receipt.leafHash);
    expect(erased.data).toEqual({ of: 'record', subjectId: first.data.id });
    expect((await buyer.record(first.receipt.id)).content).toBeUndefined();
    const purchase = await world.trade();
    expect((await admin.eraseRecord(purchase.check.id)).data.subjectId).toBe(purchase.id);

    proxy.conduct = editing(/^POST/, (json) => Object.assign(json, erased));
    const deceived = new Counterfoil({ ...world.pins, url: proxy.url, apiKey: ADMIN_KEY });
    await expect(deceived.eraseRecord(second.receipt.id)).rejects.toThrow('something else');
  });

  it('stamps a bundle, and believes no pass that is not recorded', async () => {
    const agent = await world.register();
    const sources = 'sources: [{id: p, resource: page.txt}]';
    const files = [
      { path: 'a.md', text: `---\ntype: Note\n${sources}\n---\n${CLAIM}[^p]\n` },
      { path: 'page.txt', text: PAGES[0].text },
    ];
    const request = { method: 'cite', files } as const;
    expect((await agent.stampBundle(request)).concepts).toMatchObject([{ stamped: true }]);
    for (const receiptId of [null, agent.id]) {
      proxy.conduct = editing(/^POST/, ({ data }) =>
        Object.assign(data.concepts[0], { receiptId }),
      );
      await expect(agent.through(proxy.url).stampBundle(request)).rejects.toThrow(
        VerificationError,
      );
    }
  });

  it('has a working method for each read', async () => {
    const { admin, seller } = world;
    const { id } = seller;
    await admin.startEpoch();
    const lists = [
      'records',
      'checkpoints',
      'agents',
      'keys',
      'checks',
      'ratings',
      'leaderboard',
      'scores',
      'services',
      'purchases',
      'chainTransactions',
    ];
    for (const name of lists)
      expect([name, (await admin[name]({ limit: 1 }).page()).data.length]).toEqual([name, 1]);
    const { score } = (await admin.agent(id, { fresh: true })).repid;
    expect((await admin.pastScore(id)).score).toBe(score);
    expect((await admin.scoreExplanation(id)).repid.score).toBe(score);
    expect((await admin.agentAttestation(id)).claim).toMatchObject({ agentId: id, atLeast: score });
    expect((await admin.agentPassport(id)).attestation.claim.agentId).toBe(id);
    expect(await collect(admin.outsideFeedback(id))).toEqual([]);
    expect((await seller.signedAgentTools(id)).note).toContain(id);
    expect(await admin.agentDocuments(id)).toEqual({ granted: false });
    expect(await admin.agentRepositories(id)).toEqual({ repositories: [] });
    expect(await admin.liveness()).toEqual({ live: true });
    expect((await admin.consistencyProof({ from: 1, to: 2 })).proof).toHaveLength(1);
    expect(await admin.views()).toContain('documents');
    expect(await admin.rebuildViews({ view: 'documents' })).toEqual({ view: 'documents' });
    await expect(admin.resumeLog({ as: 'same-log' })).rejects.toMatchObject({ status: 409 });
    expect(await admin.search(id)).toContainEqual(expect.objectContaining({ kind: 'agent', id }));
    expect((await admin.stats()).totals.settled).toBeGreaterThan(0);
    expect((await admin.queues()).views.length).toBeGreaterThan(0);
    expect((await admin.chainStatus()).stuck).toEqual([]);
    expect((await admin.agentWallet(id)).wallet).toBeNull();
    expect(await admin.eventTypes()).toContainEqual(
      expect.objectContaining({ type: 'check.recorded' }),
    );
  });

  it('waits for a queued check, and believes no verdict that is not yet recorded', async () => {
    const agent = await world.register();
    const claim = { method: 'evidence', text: CLAIM } as const;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    providers.mishap = async () => (await released, false);
    const { data } = await agent.runCheck(claim);
    expect([data.verdict, (await agent.check(data.id)).verdict]).toEqual([null, null]);

    const deceived = agent.through(proxy.url);
    proxy.conduct = editing(/checks/, (json) => (json.data.verdict = 'SUPPORTED'));
    await expect(deceived.runCheck(claim)).rejects.toMatchObject({ name: 'VerificationError' });
    await expect(deceived.check(data.id)).rejects.toMatchObject({ status: 404 });
    proxy.conduct = editing(/checks/, (json) => (json.data.truth = { score: 100 }));
    await expect(deceived.check(data.id)).rejects.toMatchObject({ name: 'VerificationError' });

    release();
    const { verdict, truth } = await agent.waitForCheck(data.id);
    expect([verdict, truth.lanes.length > 0]).toEqual(['SUPPORTED', true]);
    expect((await world.stranger.check(data.id)).truth.score).toBe(truth.score);
    expect((await agent.runCheck(claim, { wait: 60 })).data.verdict).toBe('SUPPORTED');
  });

  it('asks models, compares and tracks claims, and keeps documents', async () => {
    const { admin } = world;
    const agent = await world.register();
    const source = { text: PAGES[0].text };
    expect(
      (await agent.runCheck({ method: 'quorum', text: CLAIM })).data.quorum.votes,
    ).toHaveLength(2);
    expect(
      (await agent.runCheck({ method: 'citation', text: CLAIM, source })).data.citation.finding,
    ).toBe('supports');
    const claims = { first: CLAIM, second: CLAIM.replace('1932', 'March 1932') };
    const { data } = await agent.compareClaims(claims, { wait: 60 });
    expect((await agent.comparison(data.id)).outcome).toEqual({ ...data.outcome });
    proxy.conduct = ({ body }, forward) => forward({ body: body.replace('March', 'May') });
    await expect(agent.through(proxy.url).compareClaims(claims)).rejects.toMatchObject({
      part: 'request',
    });

    const { id } = (await agent.trackClaim({ text: CLAIM })).data;
    expect((await agent.untrackClaim(id)).data.status).toBe('stopped');
    expect((await agent.trackedClaim(id)).text).toBe(CLAIM);
    expect((await agent.modelBudget()).caller.used).toBeGreaterThan(0);
    const document = await admin.addDocument(PAGES[0]);
    await admin.grantDocuments(agent.id, { granted: true });
    await admin.removeDocument(document.data.id);
    expect(await collect(admin.documents())).toEqual([]);
  });

  it('manages a webhook, and verifies what it is sent', async () => {
    const agent = await world.register();
    proxy.conduct = () => ({ status: 204, body: '' });
    const { data } = await agent.createWebhook({ url: ` ${proxy.url} `, types: ['CHECK.*'] });
    const check = await agent.runCheck(SUM);
    const { body } = await waitUntil('a delivery', async () => proxy.asked[0]);
    expect(await agent.verifyEvent(JSON.parse(body))).toMatchObject({ id: check.data.id });
    const forged = JSON.parse(body);
    forged.data.facts.verdict = 'CONTRADICTED';
    await expect(agent.verifyEvent(forged)).rejects.toMatchObject({ name: 'VerificationError' });

    const { id } = data;
    await agent.changeWebhook(id, { description: 'Mine', types: null });
    expect((await agent.rotateWebhookSecret(id)).data.secret).not.toBe(data.secret);
    await agent.testWebhook(id);
    await agent.replayWebhook(id, { from: check.receipt.index });
    await waitUntil('an attempt', async () => (await agent.webhookAttempts(id).page()).data[0]);
    await agent.pauseWebhook(id);
    await agent.pauseWebhook(id);
    await agent.resumeWebhook(id);
    expect(await agent.webhook(id)).toMatchObject({ status: 'active', description: 'Mine' });
    await agent.deleteWebhook(id);
    expect(await collect(agent.webhooks())).toEqual([]);
  });

  it('follows events across broken connections, with none lost or repeated', async () => {
    const agent = await world.register();
    const ids = [];
    let opened = 0;
    // Each connection is cut in the middle of what follows its first event.
    const cutting = async (url, init) => {
      const response = await fetch(url, init);
      if (!url.includes('/v1/events')) return response;
      let seen = '';
      const cut = new TransformStream({
        transform(chunk, controller) {
          const [whole] = /^.*?\ndata: .*?\n\n/s.exec((seen += Buffer.from(chunk))) ?? [];
          if (!whole) return;
          controller.enqueue(Buffer.from(`${whole}data: {"ty`));
          controller.terminate();
        },
      });
      return new Response(response.body.pipeThrough(cut), response);
    };
    const write = async () => {
      for (let i = 0; i < 3; i++) ids.push((await agent.runCheck(SUM)).data.id);
    };
    let writing;
    const events = agent
      .through(shared.server.url, { fetch: cutting })
      .events({ types: ['check.*'] }, { onOpen: () => (opened++, (writing ??= write())) });
    const records = await collect(events, 3);
    await writing;
    expect([records.map(({ id }) => id), opened]).toEqual([ids, 3]);
    expect(records[0].content).toMatchObject({ input: SUM });
  });

  it('follows the log to a new signing key', async () => {
    const { admin, buyer, seller } = world;
    const old = await buyer.checkpoint();
    await admin.rotateLogKey();
    expect((await buyer.runCheck(SUM)).receipt.handovers).toHaveLength(1);
    await buyer.rateAgents({ events: [{ agentId: seller.id, rating: 50 }] });
    expect((await buyer.checkpoint({ since: old.note })).size).toBeGreaterThan(old.size);
  });
});

describe('the examples', () => {
  const start = (file: string, ...args: string[]) =>
    spawn(process.execPath, [resolve(__dirname, '../../examples', file), ...args], {
      env: { COUNTERFOIL_URL: shared.server.url, COUNTERFOIL_ADMIN_KEY: ADMIN_KEY },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  const buy = async (expression: string) => {
    const buyer = start('buyer.mjs', expression);
    const [output, [code]] = await Promise.all([text(buyer.stdout), once(buyer, 'close')]);
    return { output, code };
  };

  it('trade with each other', async () => {
    const seller = start('seller.mjs');
    try {
      const [line] = await Promise.race([once(seller.stdout, 'data'), once(seller, 'close')]);
      expect(String(line)).toMatch(/^Selling /);
      expect(await Promise.all([buy('123456789 * 987654321'), buy('6 / 3')])).toEqual([
        {
          code: 0,
          output: expect.stringMatching(/settled \(checked_out\).*= 121932631112635269/s),
        },
        { code: 1, output: expect.stringContaining('refunded (declined)') },
      ]);
    } finally {
      seller.kill();
    }
  });
});
