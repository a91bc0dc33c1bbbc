import { randomUUID } from 'node:crypto';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { vaultAddress } from '#deal';
import { formatCheckpoint, parseCheckpoint, parseProof } from '#proof';
import { Counterfoil, TRUST_ON_FIRST_USE } from '#sdk';
import { signNote, SigningKey } from '../../libs/ledger/src/keys/signing-key.js';
import { useServer } from '../support/deployment.js';
import { chainOf } from '../support/market.js';
import { handover, issueReceipts, newKey } from '../support/receipts.js';
import { collect, gather, SUM, type Parties } from './support/parties.js';
import { editing, useProxy } from './support/proxy.js';

const shared = useServer();
const proxy = useProxy(() => shared.server.url);
let world: Parties;
/** The buyer, behind the proxy. */
let client: Counterfoil;

beforeAll(async () => {
  world = await gather(shared.server);
  client = world.buyer.through(proxy.url);
});

const unverified = (part: string) => ({ name: 'VerificationError', part });
const someAddress = () => privateKeyToAccount(generatePrivateKey()).address;
const CHECKING = /^POST \/v1\/checks/;

/** Every value in some JSON that holds no other, by its path. */
function pathsIn(value, path = []): string[][] {
  if (typeof value !== 'object' || value === null) return [path];
  return Object.entries(value).flatMap(([key, member]) => pathsIn(member, [...path, key]));
}

function falsify(json, path: string[]) {
  const holder = path.slice(0, -1).reduce((value, key) => value[key], json);
  const value = holder[path.at(-1)];
  const other = { string: () => `1${value}`, number: () => value + 1, boolean: () => !value };
  holder[path.at(-1)] = other[typeof value]?.() ?? 'something';
}

/** Answers the route with the same JSON each time, but for one value, and gives those that got through. */
async function liesBelieved(route: RegExp, honest: object, call: () => Promise<unknown>) {
  const believed = [];
  const paths = pathsIn(honest);
  const answer = (path?: string[]) => {
    const json = JSON.parse(JSON.stringify(honest));
    if (path) falsify(json, path);
    proxy.conduct = ({ method, url }, forward) =>
      route.test(`${method} ${url}`) ? { status: 200, body: JSON.stringify(json) } : forward();
    return call();
  };
  await answer();
  for (const path of paths) {
    const error = await answer(path).then(
      () => null,
      (error) => error,
    );
    if (!/^(Verification|Api)Error$/.test(error?.name))
      believed.push(`${path.join('.')}: ${error}`);
  }
  expect(paths.length).toBeGreaterThan(10);
  return believed;
}

describe('a lying server', () => {
  it("is caught in another record's proof", async () => {
    const { receipt: other } = await world.buyer.runCheck(SUM);
    proxy.conduct = editing(CHECKING, ({ receipt }) => (receipt.proof = other.proof));
    await expect(client.runCheck(SUM)).rejects.toMatchObject(unverified('proof'));
  });

  it("is caught in another log's receipt", async () => {
    proxy.conduct = editing(CHECKING, (json) => ([json.receipt] = issueReceipts([{}], newKey())));
    await expect(client.runCheck(SUM)).rejects.toMatchObject(unverified('key'));
  });

  it("is caught signing the right root with its own key, under the log's name", async () => {
    proxy.conduct = editing(CHECKING, ({ receipt }) => {
      const { checkpoint } = parseProof(receipt.proof);
      const head = parseCheckpoint(checkpoint);
      const own = SigningKey.generate(head.origin);
      receipt.proof = receipt.proof.replace(checkpoint, signNote(formatCheckpoint(head), [own]));
      receipt.handovers = [handover(own, own)];
    });
    await expect(client.runCheck(SUM)).rejects.toMatchObject(unverified('key'));
  });

  it('is caught giving the true receipt of another claim', async () => {
    proxy.conduct = (_asked, forward) => forward({ body: JSON.stringify(SUM) });
    const falseClaim = client.runCheck({ ...SUM, text: '17 * 23 = 400' });
    await expect(falseClaim).rejects.toMatchObject(unverified('request'));
  });

  it("is caught giving another agent's receipt of the same claim", async () => {
    const authorization = `Bearer ${world.seller.apiKey}`;
    proxy.conduct = ({ headers }, forward) => forward({ headers: { ...headers, authorization } });
    await expect(client.runCheck(SUM)).rejects.toMatchObject(unverified('request'));
  });

  it.each([
    ['no receipt', 'receipt', (json) => delete json.receipt],
    ['no content', 'content', (json) => delete json.receipt.content],
    ['another verdict than it recorded', 'answer', (json) => (json.data.verdict = 'SUPPORTED')],
    ['no verdict', 'answer', (json) => delete json.data.verdict],
  ])('is caught giving %s', async (_what, part, edit) => {
    proxy.conduct = editing(CHECKING, edit);
    const falseClaim = client.runCheck({ ...SUM, text: '1 + 1 = 3' });
    await expect(falseClaim).rejects.toMatchObject(unverified(part));
  });

  it.each([
    ['rating', { rating: 1 }],
    ['comment', { comment: 'Awful.' }],
  ])('is caught recording another %s', async (_what, change) => {
    proxy.conduct = ({ body }, forward) =>
      forward({ body: JSON.stringify({ ...JSON.parse(body), ...change }) });
    const rating = client.rateAgent({ agentId: world.seller.id, rating: 90 });
    await expect(rating).rejects.toMatchObject(unverified('request'));
  });

  it('is caught changing one rating of a batch', async () => {
    const events = [70, 80, 90].map((rating) => ({ agentId: world.seller.id, rating }));
    proxy.conduct = ({ body }, forward) => forward({ body: body.replace(':80', ':8') });
    await expect(client.rateAgents({ events })).rejects.toMatchObject(unverified('request'));
  });

  it('is caught answering with another receipt, check, agent or attestation than was asked for', async () => {
    const [asked, other] = [await world.buyer.runCheck(SUM), await world.buyer.runCheck(SUM)];
    proxy.conduct = ({ url }, forward) =>
      forward({
        url: url.replace(asked.data.id, other.data.id).replace(world.buyer.id, world.seller.id),
      });
    await expect(client.receipt(asked.data.id)).rejects.toMatchObject(unverified('request'));
    await expect(client.check(asked.data.id)).rejects.toMatchObject(unverified('request'));
    await expect(client.agent(world.buyer.id)).rejects.toMatchObject(unverified('answer'));
    await expect(client.agentAttestation(world.buyer.id)).rejects.toMatchObject(
      unverified('attestation'),
    );
  });

  it('cannot change any value in the answer to a check or a rating', async () => {
    const check = await world.buyer.runCheck(SUM);
    expect(await liesBelieved(CHECKING, check, () => client.runCheck(SUM))).toEqual([]);
    const rating = { agentId: world.seller.id, rating: 90, comment: 'Good.' };
    const rated = await world.buyer.rateAgent(rating);
    expect(await liesBelieved(/^POST/, rated, () => client.rateAgent(rating))).toEqual([]);
  });

  it('cannot change any value in a settled purchase, its result included', async () => {
    const data = await world.trade();
    expect(data.result).toEqual({ text: SUM.text });
    const read = () => client.purchase(data.id);
    expect(await liesBelieved(/purchases/, { data }, read)).toEqual([]);
  });

  it("cannot call a purchase settled with another's receipt", async () => {
    const [open, settled] = [await world.escrowed(), await world.trade()];
    proxy.conduct = editing(/purchases/, ({ data }) => {
      data.status = 'settled';
      data.receipts.push(...settled.receipts.slice(2));
    });
    await expect(client.waitForSettlement(open.id)).rejects.toMatchObject(unverified('answer'));
  });

  const streamOf = (...receipts) => ({
    status: 200,
    headers: { 'content-type': 'text/event-stream' },
    body: receipts.map((receipt) => `data: ${JSON.stringify({ data: {}, receipt })}\n\n`).join(''),
  });

  it('cannot drop or repeat a record in the stream of events', async () => {
    const receipts = [];
    for (let i = 0; i < 3; i++) receipts.push((await world.buyer.runCheck(SUM)).receipt);
    const follow = (...places: number[]) => {
      proxy.conduct = () => streamOf(...places.map((i) => receipts[i]));
      return collect(client.events({ from: receipts[0].index }), places.length);
    };
    expect(await follow(0)).toMatchObject([{ id: receipts[0].id }]);
    await expect(follow(0, 2)).rejects.toMatchObject(unverified('answer'));
    await expect(follow(0, 0)).rejects.toMatchObject(unverified('answer'));
  });

  it('cannot pass off a record of another type as one that was asked for', async () => {
    const { receipt } = await world.buyer.runCheck(SUM);
    proxy.conduct = () => streamOf(receipt);
    const follow = (type: string) => collect(client.events({ types: [type] }), 1);
    expect(await follow(' Check.*')).toMatchObject([{ id: receipt.id }]);
    await expect(follow('purchase.escrowed')).rejects.toMatchObject(unverified('answer'));
  });

  it('is waited for in an outage, once its stream has opened', async () => {
    const { receipt: first } = await world.buyer.runCheck(SUM);
    const { receipt: second } = await world.buyer.runCheck(SUM);
    const down = { status: 502, body: '' };
    const answers = [down, streamOf(first), down, streamOf(second)];
    proxy.conduct = () => answers.shift();
    const hasty = world.buyer.through(proxy.url, { retries: 0 });
    const follow = () => collect(hasty.events({ types: ['check.*'] }), 2);
    await expect(follow()).rejects.toMatchObject({ status: 502 });
    expect(await follow()).toMatchObject([{ id: first.id }, { id: second.id }]);
  });

  it('cannot roll the log back, or prove growth that did not happen', async () => {
    const old = await client.checkpoint();
    await world.buyer.runCheck(SUM);
    const { note, size } = await client.checkpoint({ since: old.note });
    expect(size).toBeGreaterThan(old.size);

    proxy.conduct = editing(/consistency/, ({ data }) => (data.proof[0] = btoa('x'.repeat(32))));
    await expect(client.checkpoint({ since: old.note })).rejects.toThrow('rewritten');
    proxy.conduct = () => ({ status: 200, body: old.note });
    await expect(client.checkpoint({ since: note })).rejects.toThrow('shrunk');
  });

  it('cannot show two histories of one size', async () => {
    const key = newKey();
    const offline = new Counterfoil({ url: proxy.url, verifierKey: key.publicText });
    await offline.verify(issueReceipts([{ a: 1 }], key)[0]);
    await expect(offline.verify(issueReceipts([{ a: 2 }], key)[0])).rejects.toThrow(
      'two histories',
    );
    expect(proxy.asked).toEqual([]);
  });

  it('cannot have a wallet sign away its agent, when it means to prove itself', async () => {
    const { id, wallet } = world.buyer;
    const challenge = () => client.walletChallenge(id, { wallet: wallet.address });
    const signature = await wallet.signMessage(await challenge());
    await client.proveWallet(id, { wallet: wallet.address, signature });
    proxy.conduct = (_asked, forward) => forward({ url: `/v1/agents/${id}/recovery` });
    await expect(challenge()).rejects.toMatchObject(unverified('answer'));
  });

  it('cannot pass a command off as an API key', async () => {
    proxy.conduct = editing(/agents/, ({ data }) => (data.apiKey += '; echo hello'));
    const registration = client.registerAgent({ name: randomUUID() });
    await expect(registration).rejects.toMatchObject(unverified('answer'));
  });

  it('cannot change a key that was trusted on first use', async () => {
    const trusting = world.buyer.through(proxy.url, { verifierKey: TRUST_ON_FIRST_USE });
    await trusting.runCheck(SUM);
    const key = newKey();
    proxy.conduct = editing(/./, (json) => {
      json.data.verifierKey = key.publicText;
      [json.receipt] = issueReceipts([{}], key);
    });
    await expect(trusting.runCheck(SUM)).rejects.toMatchObject(unverified('key'));
  });
});

describe('the payment guard', () => {
  let signed: unknown[];
  const pay = (changes = {}, buyer = client, options = {}) => {
    signed = [];
    const { address, signTypedData } = world.buyer.wallet;
    const wallet = { address, signTypedData: (data) => (signed.push(data), signTypedData(data)) };
    return buyer.orderPurchase(world.order, { ...world.payment, wallet, ...changes }, options);
  };
  const refuses = async (payment: Promise<unknown>, code: string) => {
    await expect(payment).rejects.toMatchObject({ name: 'PaymentRefusedError', code });
    expect(signed).toEqual([]);
  };
  const onChallenge = (edit) => editing(/^POST \/v1\/purchases$/, edit);
  const balance = async () => (await chainOf(shared.server)).balanceOf(world.buyer.wallet.address);

  it.each([
    [{ origin: undefined }, 'origin_cannot_pay'],
    [{ origin: 'untrusted' }, 'origin_cannot_pay'],
    [{ policy: undefined }, 'policy_required'],
    [{ policy: { allow: true } }, 'policy_required'],
    [{ policy: () => false }, 'policy_refused'],
    [{ policy: () => 'yes' }, 'policy_refused'],
    [{ policy: async () => undefined }, 'policy_refused'],
    [{ cap: undefined }, 'cap_required'],
    [{ cap: '0.01' }, 'cap_required'],
    [{ cap: Infinity }, 'cap_required'],
    [{ cap: 9999n }, 'cap_exceeded'],
  ])('signs nothing with %p', (changes, code) => refuses(pay(changes), code));

  it('signs nothing without a pinned escrow', () =>
    refuses(pay({}, world.buyer.through(proxy.url, { escrow: undefined })), 'escrow_required'));

  it.each([
    ['another payee', 'wrong_payee', ({ accepts }) => (accepts[0].payTo = someAddress())],
    ['another token', 'wrong_token', ({ accepts }) => (accepts[0].asset = someAddress())],
    ['another network', 'wrong_token', ({ accepts }) => (accepts[0].network = 'base')],
    ['more money', 'cap_exceeded', ({ accepts }) => (accepts[0].maxAmountRequired = '10001')],
    ['no terms', 'wrong_payee', (json) => delete json.escrow],
  ])('signs nothing when the 402 names %s', (_what, code, edit) => {
    proxy.conduct = onChallenge(edit);
    return refuses(pay(), code);
  });

  it.each([
    ['another escrow', (place) => (place.escrow = someAddress())],
    ['another payer to refund', ({ terms }) => (terms.payer = someAddress())],
    ['a longer hold', ({ terms }) => (terms.holdSeconds += 1)],
    ['another service', ({ terms }) => (terms.serviceHash = `0x${'1'.repeat(64)}`)],
  ])('signs nothing for the true vault of %s', (_what, edit) => {
    proxy.conduct = onChallenge(({ escrow: place, accepts }) => {
      edit(place);
      accepts[0].payTo = place.vault = vaultAddress(place.escrow, place.terms);
    });
    return refuses(pay(), 'wrong_payee');
  });

  it('shows the policy what it will sign, and signs that for five minutes at most', async () => {
    proxy.conduct = onChallenge(({ accepts }) => accepts && (accepts[0].maxTimeoutSeconds = 1e9));
    const policy = jest.fn(() => true);
    const { data } = await pay({ policy });
    const { vault, terms } = data.escrow;
    expect(terms.seller).toBe(world.seller.wallet.address);
    expect(policy.mock.calls).toMatchObject([
      [{ ...world.order, amount: 10_000n, sellerId: world.seller.id, vault, terms }],
    ]);
    expect(signed).toMatchObject([{ message: { to: vault, value: 10_000n } }]);
    expect(Number(signed[0]['message'].validBefore)).toBeLessThanOrEqual(Date.now() / 1000 + 300);
  });

  it('notices an order that was recorded with another payload', async () => {
    proxy.conduct = ({ body }, forward) => forward({ body: body.replace('17 * 23', '1 + 1') });
    await expect(pay()).rejects.toMatchObject(unverified('request'));
  });

  it('signs once and pays once when the answer is lost, and not at all for a repeat', async () => {
    const before = await balance();
    let losses = 2;
    proxy.conduct = async ({ headers }, forward, response) => {
      const answer = await forward();
      return headers['payment-signature'] && losses-- > 0 ? void response.destroy() : answer;
    };
    const options = { idempotencyKey: randomUUID() };
    const { data } = await pay({}, client, options);
    expect([signed.length, losses]).toEqual([1, -1]);

    expect((await pay({}, client, options)).data.id).toBe(data.id);
    expect(signed).toEqual([]);
    await client.waitForPurchase(data.id, ({ hold }) => hold !== null);
    expect(before - (await balance())).toBe(10_000n);
  });

  it('tells the key of a payment that was made but could not be verified', async () => {
    let isPaid = false;
    proxy.conduct = ({ headers }, forward, response) => {
      if (isPaid) return void response.destroy();
      isPaid = 'payment-signature' in headers;
      return forward();
    };
    const { name, idempotencyKey } = await pay().catch((error) => error);
    expect([name, signed.length]).toEqual(['ConnectionError', 1]);
    await pay({}, world.buyer, { idempotencyKey });
    expect(signed).toEqual([]);
  });

  it('does not sign again when its payment is met with another 402', async () => {
    proxy.conduct = ({ headers }, forward) =>
      forward({ headers: { ...headers, 'payment-signature': undefined } });
    await expect(pay()).rejects.toMatchObject({ name: 'ApiError', status: 402 });
    expect(signed).toHaveLength(1);
  });
});

describe('a failing network', () => {
  const checksOf = async ({ id }) => (await collect(world.stranger.checks({ agentId: id }))).length;

  it('records a write once, through a lost answer, half an answer, a gateway and a pause', async () => {
    const agent = await world.register();
    const mishaps = [
      (response) => void response.destroy(),
      (response) => void response.writeHead(201).write('{"da', () => response.destroy()),
      () => ({ status: 502, body: '<h1>Bad Gateway</h1>' }),
      () => ({ status: 429, headers: { 'retry-after': '0' }, body: '{}' }),
    ];
    proxy.conduct = async (_asked, forward, response) => {
      const answer = await forward();
      return mishaps.length > 0 ? mishaps.shift()(response) : answer;
    };
    const { data } = await agent.through(proxy.url).runCheck(SUM);
    expect([data.verdict, proxy.asked.length, await checksOf(agent)]).toEqual(['SUPPORTED', 5, 1]);
  });

  it('gives up with the key under which a repeat is safe', async () => {
    const agent = await world.register();
    proxy.conduct = async (_asked, forward, response) => void (await forward(), response.destroy());
    const failure = await agent
      .through(proxy.url, { retries: 1 })
      .runCheck(SUM)
      .catch((error) => error);
    expect([failure.name, proxy.asked.length]).toEqual(['ConnectionError', 2]);
    await agent.runCheck(SUM, { idempotencyKey: failure.idempotencyKey });
    expect(await checksOf(agent)).toBe(1);
  });

  it.each([400, 500, 503])('does not repeat what the server refused with %i', async (status) => {
    const headers = { 'content-type': 'application/problem+json' };
    proxy.conduct = () => ({ status, headers, body: '{"code": "some_cause", "detail": "No."}' });
    await expect(client.runCheck(SUM)).rejects.toMatchObject({ status, code: 'some_cause' });
    expect(proxy.asked).toHaveLength(1);
  });

  it('does not follow a write elsewhere', async () => {
    const headers = { location: `${shared.server.url}/v1/checks` };
    proxy.conduct = () => ({ status: 307, headers, body: '' });
    await expect(client.runCheck(SUM)).rejects.toThrow('a write is not redirected');
  });

  it('stops waiting for an answer that never ends, and when it is told to', async () => {
    proxy.conduct = (_asked, _forward, response) => void response.writeHead(200).write('{');
    const impatient = world.buyer.through(proxy.url, { timeoutMs: 100 });
    await expect(impatient.log()).rejects.toThrow('did not answer within 100 ms');
    await expect(client.log({ signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });

  it('says so when the key of a new agent was lost with the answer', async () => {
    let losses = 1;
    proxy.conduct = async (_asked, forward, response) => {
      const answer = await forward();
      return losses-- > 0 ? void response.destroy() : answer;
    };
    const stranger = new Counterfoil({ ...world.pins, url: proxy.url });
    await expect(stranger.registerAgent({ name: randomUUID() })).rejects.toThrow('shown only to');
  });

  it('stops at pages that go round in a circle', async () => {
    proxy.conduct = () => ({ status: 200, body: '{"data": [], "nextCursor": "1"}' });
    await expect(collect(client.checks())).rejects.toThrow('circle');
  });
});
