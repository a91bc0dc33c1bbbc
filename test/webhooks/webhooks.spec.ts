import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { ledgerEvent } from '#schemas';
import { Api, registerAgent, type Agent } from '../support/api.js';
import { jsonLines, runCli, spawnCli } from '../support/cli.js';
import { useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { openMarket } from '../support/market.js';
import { dump, withDatabase } from '../support/sql.js';
import { closeConsumers, startConsumer, subscribe, type Received } from './support/consumer.js';
import { check, range, rate } from './support/writing.js';

const shared = useServer({
  ALLOW_PRIVATE_URLS: 'true',
  WEBHOOK_RETRY_SECONDS: '0.1, 0.2',
  WEBHOOK_TIMEOUT_SECONDS: '120',
});
const CHECKS = { types: ['check.recorded'] };
let admin: Api, alice: Agent;

const newAgent = () => registerAgent(shared.server, { withWallet: false });
const verifies = (secret: string, { body, headers }: Received) => {
  try {
    return Boolean(new Webhook(secret).verify(body, headers));
  } catch {
    return false;
  }
};

beforeEach(async () => {
  ({ admin } = shared.server);
  alice = await newAgent();
});
afterAll(closeConsumers);

describe('a delivery', () => {
  it('is verified by the stock library, and holds a receipt that verifies', async () => {
    const hook = await subscribe(alice, CHECKS);
    const receipt = await check(alice, 'Größe \u0000 😀: 6 * 7 = 42');
    const { body, headers } = await hook.got(receipt.index);

    const event = new Webhook(hook.secret).verify(body, headers);
    expect(event).toMatchObject({
      type: 'check.recorded',
      data: { id: receipt.id, facts: { agentId: alice.id, verdict: expect.any(String) } },
      receipt: { leaf: receipt.leaf, content: receipt.content },
    });
    expect(headers).toMatchObject({ 'webhook-id': receipt.id, 'content-type': 'application/json' });
    expect(() => new Webhook(hook.secret).verify(`${body} `, headers)).toThrow();
    const key = parseVerifierKey((await admin.read('/v1/log')).verifierKey);
    expect(verifyReceipt(event.receipt, key)).toMatchObject({ ok: true });
    expect(await hook.attempts(1)).toMatchObject([
      {
        index: receipt.index,
        messageId: receipt.id,
        attempt: 1,
        outcome: 'succeeded',
        status: 204,
      },
    ]);
  });

  it('is retried with the same id, no sooner than Retry-After, and each attempt is logged', async () => {
    const statuses = [500, 503, 200];
    const hook = await subscribe(alice, CHECKS, (_, response) => {
      if (statuses[0] === 503) response.setHeader('retry-after', '1');
      return statuses.shift();
    });
    const { index, id } = await check(alice);
    const attempts = await hook.attempts(3, `index=${index}`);

    expect(attempts).toMatchObject([
      { attempt: 1, status: 500, outcome: 'failed', response: null },
      { attempt: 2, status: 503, outcome: 'failed' },
      { attempt: 3, status: 200, outcome: 'succeeded', nextAttemptAt: null },
    ]);
    expect(Date.parse(attempts[2].at) - Date.parse(attempts[1].at)).toBeGreaterThanOrEqual(1000);
    expect(hook.received.map(({ headers }) => headers['webhook-id'])).toEqual([id, id, id]);
    expect(await hook.attempts(2, 'outcome=failed')).toHaveLength(2);
    const { body: first } = await alice.get(`${hook.path}/attempts?limit=2`);
    expect(await alice.read(`${hook.path}/attempts?cursor=${first.nextCursor}`)).toEqual([
      attempts[0],
    ]);
    await hook.is({ status: 'active', pending: 0, failed: 0, failingSince: null });
  });

  it('never follows a redirect, even where private addresses are allowed', async () => {
    const inner = await startConsumer();
    const hook = await subscribe(alice, CHECKS, (_, response) => {
      response.setHeader('location', inner.url);
      return 307;
    });
    await check(alice);
    expect((await hook.attempts(2))[0]).toMatchObject({ status: 307, outcome: 'failed' });
    expect(inner.received).toEqual([]);
  });

  it('has no content once that is erased, and neither has any table', async () => {
    const held = [];
    const hook = await subscribe(alice, CHECKS, (_, response) => void held.push(response));
    const { id, index } = await check(alice, 'Regrettable: 1 + 1 = 2');
    const first = await hook.got(index);
    expect(first.body).toContain('Regrettable');
    await admin.write(`/v1/receipts/${id}/erase`);
    hook.reply = () => 204;
    held[0].writeHead(400).end(first.body.slice(first.body.indexOf('Regrettable')));

    expect((await hook.got(index, 2)).event.receipt.content).toBeUndefined();
    expect(JSON.stringify(await hook.attempts(2))).not.toContain('Regrettable');
    if (shared.deployment.databaseUrl)
      expect(JSON.stringify(await withDatabase(shared.deployment, dump))).not.toContain(
        'Regrettable',
      );
  });

  it('is not delayed by endpoints that hang', async () => {
    const hanging = await Promise.all(range(0, 10).map(() => subscribe(alice, {}, () => {})));
    const healthy = await subscribe(alice);
    await healthy.accepts(await rate(alice, (await newAgent()).id, 300));
    for (const hook of hanging) {
      // Its first requests are still open, and no more have been piled on them.
      expect(await alice.read(`${hook.path}/attempts`)).toEqual([]);
      expect(hook.received).toHaveLength(8);
      await hook.do('delete');
    }
  });
});

describe('who is sent what', () => {
  it("gives an agent only what concerns it, and the operator's endpoint everything", async () => {
    const bob = await newAgent();
    const [all, alices] = [await subscribe(admin), await subscribe(alice)];
    const bobs = await check(bob, 'Private: 1 + 1 = 2');
    const [rating] = await rate(bob, alice.id, 1, 'Prompt');
    await all.accepts([bobs.index, rating]);
    await alices.do('replay', { from: 0 });
    await alices.got(rating, 2);

    expect((await all.got(bobs.index)).body).toContain('Private');
    expect((await alices.got(rating)).event.receipt.content.value).toEqual({ comment: 'Prompt' });
    expect(alices.received.filter(({ event }) => !event.receipt.leaf.includes(alice.id))).toEqual(
      [],
    );
    await all.do('delete');
  });

  it('tells both sides of a purchase, and keeps a failed result from the buyer', async () => {
    const { buyer, seller, trade } = await openMarket(shared.server);
    const types = ['purchase.*', 'check.*'];
    const hooks = await Promise.all([buyer, seller, alice].map((who) => subscribe(who, { types })));
    await trade('17 * 23 = 4242424242', 'refunded');
    const told = (hook) => hook.received.map(({ event }) => event.type);
    for (const hook of hooks.slice(0, 2)) {
      const steps = ['ordered', 'escrowed', 'delivered', 'refunded'].map((s) => `purchase.${s}`);
      await eventually(() => expect(told(hook)).toEqual(expect.arrayContaining(steps)));
    }
    expect(hooks.map((hook) => JSON.stringify(hook.received).includes('4242424242'))).toEqual([
      false,
      true,
      false,
    ]);
    expect(told(hooks[2])).toEqual([]);
  });

  it('follows a change of URL and of types', async () => {
    const hook = await subscribe(alice, CHECKS);
    await hook.got((await check(alice)).index);
    const changes = { url: `${hook.url}/new?a=b`, types: ['reputation.*'] };
    expect((await hook.do('change', changes)).data).toMatchObject(changes);
    await check(alice);
    const [rating] = await rate(alice, (await newAgent()).id, 1);
    expect((await hook.got(rating)).path).toBe('/new?a=b');
    expect(hook.received).toHaveLength(2);
  });

  it('sends a test to its own endpoint alone, and keeps the answer', async () => {
    const other = await subscribe(alice);
    const hook = await subscribe(alice, CHECKS, (_, response) => void response.end('Thanks\0'));
    const { receipt } = await hook.do('test');
    expect(verifies(hook.secret, await hook.got(receipt.index))).toBe(true);
    expect(await hook.attempts(1)).toMatchObject([
      { type: 'webhook.tested', response: 'Thanks\uFFFD' },
    ]);
    await other.got((await check(alice)).index);
    expect(other.accepted.has(receipt.index)).toBe(false);
  });

  it('replays a range, and starts a new endpoint from an index', async () => {
    const types = ['reputation.rated'];
    const ratings = await rate(alice, (await newAgent()).id, 1200);
    const hook = await subscribe(alice, { types, from: ratings[100] });
    await hook.accepts(ratings.slice(100));
    await hook.do('replay', { from: ratings[3], to: ratings[5] });
    await hook.accepts(ratings.slice(3, 6));
    await hook.is({ pending: 0 });
    expect(hook.received).toHaveLength(1103);
  });
});

describe('an endpoint', () => {
  it('is signed for with both secrets during an overlap, and one after it', async () => {
    const own = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
    const hook = await subscribe(alice, { ...CHECKS, secret: own });
    const signers = async (...secrets: string[]) => {
      const received = await hook.got((await check(alice)).index);
      return secrets.map((secret) => verifies(secret, received));
    };
    const second = (await hook.do('rotate-secret')).data.secret;
    expect(await signers(own, second)).toEqual([true, true]);
    const third = (await hook.do('rotate-secret', { overlapSeconds: 0 })).data.secret;
    expect(await signers(own, second, third)).toEqual([false, false, true]);
  });

  it('is paused when it keeps failing, and is sent all that it missed on resuming', async () => {
    const watcher = await subscribe(alice, { types: ['webhook.paused'] });
    const hook = await subscribe(alice, CHECKS, () => 500);
    const failed = await check(alice);
    await hook.is({ status: 'paused', pauseReason: 'failing', failed: 1 });
    expect(await alice.read(`${hook.path}/deliveries?status=failed`)).toMatchObject([
      { index: failed.index, attempts: 3, nextAttemptAt: null },
    ]);
    await eventually(() =>
      expect(watcher.received[0].event.data.facts).toMatchObject({ webhookId: hook.id }),
    );
    const missed = await check(alice);
    expect((await alice.post(`${hook.path}/test`)).body.code).toBe('webhook_paused');

    hook.reply = () => 204;
    await hook.do('resume');
    await hook.accepts([failed.index, missed.index, (await check(alice)).index]);
    await hook.is({ status: 'active', pending: 0, failed: 0 });
    expect(hook.received).toHaveLength(3 + 3);
  });

  it('is sent only what failed, if that is all that is asked for', async () => {
    let refusals = 0;
    const hook = await subscribe(alice, CHECKS, ({ body }, response) => {
      if (!body.includes('Poison') || ++refusals > 1) return 204;
      response.setHeader('retry-after', '3600');
      return 503;
    });
    const [poison, fine] = [await check(alice, 'Poison 1 + 1 = 2'), await check(alice)];
    await hook.attempts(2);
    await hook.do('replay', { from: 0, failedOnly: true });
    await hook.accepts([poison.index, fine.index]);
    expect(hook.received).toHaveLength(3);
  });

  it('is paused at once by a 410', async () => {
    const hook = await subscribe(alice, CHECKS, () => 410);
    await check(alice);
    await hook.is({ status: 'paused', pauseReason: 'gone' });
    expect(hook.received).toHaveLength(1);
  });

  it('is paused when the key that made it is revoked', async () => {
    const { data: key } = await admin.write('/v1/keys', { role: 'agent', agentId: alice.id });
    const hook = await subscribe(new Api(shared.server, key.apiKey), CHECKS);
    await admin.write(`/v1/keys/${key.id}/revoke`);
    const { index } = await check(alice);
    await hook.is({ status: 'paused', pauseReason: 'key_revoked' }, alice);
    expect(hook.received).toEqual([]);
    await alice.write(`${hook.path}/resume`);
    await hook.got(index);
  });

  it('is paused when its URL is erased', async () => {
    const hook = await subscribe(alice, CHECKS);
    await hook.got((await check(alice)).index);
    await admin.write(`/v1/receipts/${hook.id}/erase`);
    const { index } = await check(alice);
    await hook.is({ url: null, status: 'paused', pauseReason: 'erased' });
    expect((await alice.post(`${hook.path}/resume`)).body.code).toBe('url_erased');
    expect(hook.received).toHaveLength(1);
    await hook.do('change', { url: hook.url });
    await hook.do('resume');
    await hook.got(index);
  });

  it('is hidden from other agents, shows its secret to nobody again, and is gone once deleted', async () => {
    const [bob, hook, witness] = [await newAgent(), await subscribe(alice), await subscribe(alice)];
    for (const action of ['pause', 'resume', 'delete', 'test', 'rotate-secret', 'change'])
      expect((await bob.post(`${hook.path}/${action}`)).status).toBe(404);
    for (const part of ['', '/attempts', '/deliveries'])
      expect((await bob.get(hook.path + part)).status).toBe(404);
    expect(await bob.read('/v1/webhooks')).toEqual([]);
    expect((await bob.get(`/v1/webhooks?agentId=${alice.id}`)).status).toBe(403);
    expect((await bob.post('/v1/webhooks', { url: hook.url, agentId: alice.id })).status).toBe(403);
    expect((await bob.get(`/v1/receipts/${hook.id}`)).text).not.toContain(hook.url);
    for (const path of [hook.path, '/v1/webhooks', `/v1/receipts/${hook.id}`])
      expect((await admin.get(path)).text).not.toContain(hook.secret);

    const { receipt } = await hook.do('delete');
    await witness.got((await check(alice)).index);
    expect(hook.received.filter(({ index }) => index >= receipt.index)).toEqual([]);
    expect((await alice.get(hook.path)).status).toBe(404);
    expect(await alice.read('/v1/webhooks')).toMatchObject([{ id: witness.id }]);
  });

  it('is made once for an idempotency key, and its records fit their schemas', async () => {
    const { url } = await startConsumer();
    const key = { 'idempotency-key': randomUUID() };
    const first = await alice.write('/v1/webhooks', { url }, key);
    const path = `/v1/webhooks/${first.data.id}`;
    const paused = await alice.write(`${path}/pause`);
    expect(await alice.write('/v1/webhooks', { url }, key)).toEqual(first);
    expect((await alice.write(`${path}/pause`)).receipt.id).toBe(paused.receipt.id);
    for (const { receipt } of [first, paused]) {
      const { type, facts } = JSON.parse(receipt.leaf);
      expect(ledgerEvent.safeParse({ type, facts, content: receipt.content.value }).success).toBe(
        true,
      );
    }
  });

  it('is one of twenty at most, even when all are asked for at once', async () => {
    const { url } = await startConsumer();
    const answers = await Promise.all(
      range(0, 23).map(() => alice.post('/v1/webhooks', { url, ...CHECKS })),
    );
    expect(answers.filter(({ status }) => status === 201)).toHaveLength(20);
    expect(answers.filter(({ body }) => body.code === 'too_many_webhooks')).toHaveLength(3);
  });

  it.each([
    [{ url: 'not a url' }, 'url'],
    [{ url: 'ftp://127.0.0.1/' }, 'url'],
    [{ url: 'http://user:word@127.0.0.1/' }, 'url'],
    [{ types: ['check.recoded'] }, 'types'],
    [{ types: [] }, 'types'],
    [{ secret: 'whsec_c2hvcnQ=' }, 'secret'],
    [{ from: 1e12 }, 'from'],
  ])('is refused with %j', async (fault, field) => {
    const { url } = await startConsumer();
    const { status, body } = await alice.post('/v1/webhooks', { url, ...fault });
    expect({ status, field: body.field }).toEqual({ status: 400, field });
  });
});

describe('while developing', () => {
  const secret = `whsec_${Buffer.alloc(32, 1).toString('base64')}`;
  const settings = () => ({ URL: shared.server.url, API_KEY: alice.key });

  it('the example consumer handles each genuine record once, and no other', async () => {
    const { verifierKey } = await admin.read('/v1/log');
    const example = spawn(process.execPath, ['examples/webhook-consumer.mjs'], {
      env: { PORT: '0', WEBHOOK_SECRET: secret, COUNTERFOIL_VERIFIER_KEY: verifierKey },
    });
    try {
      let output = '';
      example.stdout.setEncoding('utf8').on('data', (text) => (output += text));
      const url = await eventually(() => /(http\S+)\n/.exec(output)![1]);
      const hook = await subscribe(alice, { ...CHECKS, url, secret });
      const copy = await subscribe(alice, CHECKS);
      const { index, id } = await check(alice);
      await hook.attempts(1);
      await hook.do('replay', { from: index });
      expect(await hook.attempts(2)).toMatchObject([{ status: 204 }, { status: 204 }]);

      const { body, headers } = await copy.got(index);
      const lie = body.replace('"verdict":"SUPPORTED"', '"verdict":"CONTRADICTED"');
      const signature = new Webhook(secret).sign(
        id,
        new Date(1000 * Number(headers['webhook-timestamp'])),
        lie,
      );
      const statusOf = async (text, signed) =>
        (
          await fetch(url, {
            method: 'POST',
            body: text,
            headers: {
              'webhook-id': id,
              'webhook-timestamp': headers['webhook-timestamp'],
              'webhook-signature': signed,
            },
          })
        ).status;
      expect(await statusOf(body, headers['webhook-signature'])).toBe(400);
      expect(await statusOf(lie, signature)).toBe(400);
      expect(output.split('\n').slice(1, -1)).toEqual([
        expect.stringMatching(`^${index} check.recorded `),
      ]);
    } finally {
      example.kill();
    }
  });

  it('listen prints new records, and forwards them as an endpoint would get them', async () => {
    const [local, hook] = [await startConsumer(), await subscribe(alice, CHECKS)];
    const forward = ['--forward-to', local.url.replace('http://', ''), '--secret', secret];
    const args = ['listen', '--json', '--types', 'check.*', '--count', '1', ...forward];
    const listening = spawnCli(args, settings());
    await eventually(() => expect(listening.output.stderr).toContain('Listening from record'));
    const { index } = await check(alice);

    const { code, stdout } = await listening.ended;
    expect(code).toBe(0);
    expect(jsonLines(stdout)).toMatchObject([{ data: { index }, forwarded: { status: 204 } }]);
    const [forwarded, sent] = [await local.got(index), await hook.got(index)];
    expect(verifies(secret, forwarded)).toBe(true);
    expect(forwarded.event).toEqual({
      ...sent.event,
      receipt: { ...sent.event.receipt, proof: expect.any(String) },
    });
  });

  it('listen names a type that does not exist', async () => {
    const { code, stderr } = await runCli(['listen', '--types', 'check.recoded'], settings());
    expect(code).not.toBe(0);
    expect(stderr).toContain('no record has the type check.recoded');
  });
});

describe('by default', () => {
  it('a private address is refused when it is given, and again at each connection', async () => {
    const consumer = await startConsumer();
    const { port } = new URL(consumer.url);
    const hosts = [
      '127.0.0.1',
      'localhost',
      'LOCALHOST',
      '2130706433',
      '0x7f.1',
      '[::ffff:127.0.0.1]',
    ];
    const urls = hosts.map((host) => `http://${host}:${port}/`);
    // These stand for names that were public when they were given, and now resolve to loopback.
    const earlier = await Promise.all(
      urls.map((url) => alice.write('/v1/webhooks', { url, ...CHECKS })),
    );
    await shared.server.stop();
    const server = await shared.deployment.start(['serve'], { ALLOW_PRIVATE_URLS: undefined });
    const owner = new Api(server, alice.key);
    await check(owner);

    for (const [i, url] of urls.entries()) {
      const path = `/v1/webhooks/${earlier[i].data.id}`;
      for (const route of ['/v1/webhooks', `${path}/change`])
        expect((await owner.post(route, { url })).body).toMatchObject({
          status: 400,
          code: 'private_address',
          field: 'url',
        });
      await eventually(async () =>
        expect((await owner.read(`${path}/attempts`))[0]).toMatchObject({
          outcome: 'failed',
          error: 'the endpoint is at a private address',
        }),
      );
    }
    expect(consumer.received).toEqual([]);
  });
});
