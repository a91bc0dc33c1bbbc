import { parseVerifierKey, verifyReceipt } from '#proof';
import { Api, registerAgent, type Agent } from '../support/api.js';
import { useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { openStream } from './support/stream.js';
import { check, range, rate } from './support/writing.js';

const shared = useServer({ ANCHOR_SECONDS: '0' });
let admin: Api, stranger: Api, alice: Agent, bob: Agent;

beforeAll(async () => {
  ({ admin, stranger } = shared.server);
  alice = await registerAgent(shared.server, { withWallet: false });
  bob = await registerAgent(shared.server, { withWallet: false });
});

const indexesOf = (events) => events.map(({ data }) => data.index);

describe('an event stream', () => {
  it('starts at the next record, and carries a receipt that verifies', async () => {
    const stream = await openStream(alice, '?types=check.recorded');
    const receipt = await check(alice, '3 * 3 = 9\n\ndata: forged\u2028');
    const [event, ...others] = await stream.through(receipt.index);

    expect(stream.response.headers.get('content-type')).toMatch(/^text\/event-stream/);
    expect(others).toEqual([]);
    expect(event).toMatchObject({
      id: String(receipt.index),
      type: 'check.recorded',
      timestamp: JSON.parse(receipt.leaf).at,
      data: { id: receipt.id, index: receipt.index, actor: alice.id },
      receipt: { leaf: receipt.leaf, content: receipt.content },
    });
    const { verifierKey } = await admin.read('/v1/log');
    expect(verifyReceipt(event.receipt, parseVerifierKey(verifierKey))).toMatchObject({ ok: true });
  });

  it('shows content only to those who may read it', async () => {
    const streams = await Promise.all(
      [admin, alice, bob, stranger].map((caller) => openStream(caller, '?types=check.*')),
    );
    const { index } = await check(alice, 'Secret: 1 + 1 = 2');
    const seen = await Promise.all(streams.map((stream) => stream.through(index)));
    expect(seen.map((events) => JSON.stringify(events).includes('Secret'))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  it('leaves large content to be fetched', async () => {
    const { index, id } = await check(alice, `1 + 1 = 2. ${'Padding. '.repeat(5000)}`);
    const [event] = await (await openStream(alice, `?from=${index}`)).through(index);
    expect(event.receipt.id).toBe(id);
    expect(event.receipt.content).toBeUndefined();
  });

  it('filters by type and by agent', async () => {
    const from = await shared.server.size();
    const alices = await check(alice);
    const [rating] = await rate(alice, bob.id, 1);
    const bobs = await check(bob);
    const seen = async (query) =>
      indexesOf(await (await openStream(stranger, `?from=${from}&${query}`)).through(bobs.index));

    expect(await seen('types=check.recorded')).toEqual([alices.index, bobs.index]);
    expect(await seen(`agentId=${bob.id}&types=Check.*,%20reputation.rated`)).toEqual([
      rating,
      bobs.index,
    ]);
    expect(await seen(`agentId=${bob.id}&types=check.*&types=key.*`)).toEqual([bobs.index]);
  });

  it('gives every record once and in order to readers who start at different places', async () => {
    const [first] = await rate(alice, bob.id, 1100);
    const starts = [0, first + 7, first + 1030];
    const streams = await Promise.all(starts.map((from) => openStream(admin, `?from=${from}`)));
    const last = (await rate(alice, bob.id, 300)).at(-1)!;
    for (const [i, stream] of streams.entries())
      expect(indexesOf(await stream.through(last))).toEqual(range(starts[i], last + 1));
  });

  it('does not show content that was erased after another reader saw it', async () => {
    const earlier = await openStream(admin);
    const { id, index } = await check(alice, 'Regret: 1 + 1 = 2');
    await eventually(() => expect(JSON.stringify(earlier.events)).toContain('Regret'));
    await admin.write(`/v1/receipts/${id}/erase`);
    const [event] = await (await openStream(admin, `?from=${index}`)).through(index);
    earlier.close();
    expect(event.receipt.content).toBeUndefined();
  });

  it('ends when its key is revoked, with nothing newer sent', async () => {
    const carol = await registerAgent(shared.server, { withWallet: false });
    const stream = await openStream(carol);
    const { receipt } = await admin.write(`/v1/keys/${carol.id}/revoke`);
    await check(alice);
    expect(await stream.ended).toBe('ended');
    expect(stream.problems).toMatchObject([{ status: 401, code: 'invalid_key' }]);
    expect(indexesOf(stream.events).filter((index) => index >= receipt.index)).toEqual([]);
  });

  it.each([
    ['?types=check.recoded', {}, 'types', /check\.recorded/],
    ['?types=nothing.*', {}, 'types', /event-types/],
    ['?from=999999999', {}, 'from', /past the log/],
    ['', { 'last-event-id': '999999999' }, 'Last-Event-ID', /past the log/],
    ['', { 'last-event-id': 'abc' }, 'Last-Event-ID', /log index/],
  ])('refuses %s %j', async (query, headers, field, detail) => {
    const { status, body } = await stranger.get(`/v1/events${query}`, headers);
    expect({ status, ...body }).toMatchObject({ status: 400, field });
    expect(body.detail).toMatch(detail);
  });

  it('lists the types that there are', async () => {
    const types = await stranger.read('/v1/event-types');
    expect(types.find(({ type }) => type === 'reputation.rated').facts.required).toContain(
      'rating',
    );
  });
});

describe('across nodes', () => {
  it('resumes from Last-Event-ID, and does not hold up a shutdown', async () => {
    const { deployment, server } = shared;
    const first = deployment.databaseUrl
      ? await deployment.start(['serve', '--no-workers'])
      : server;
    const stream = await openStream(first.admin);
    const before = await check(alice);
    await eventually(() => expect(indexesOf(stream.events)).toContain(before.index));

    expect((await first.stop()).code).toBe(0);
    expect(await stream.ended).toBe('ended');

    if (first === server) await server.start();
    const after = await check(alice);
    const lastId = stream.events.at(-1).id;
    const resumed = await openStream(admin, '?from=0', { 'last-event-id': lastId });
    expect(indexesOf(await resumed.through(after.index))).toEqual(
      range(Number(lastId) + 1, after.index + 1),
    );
  });
});
