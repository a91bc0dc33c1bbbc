import { createHash, randomUUID } from 'node:crypto';
import canonicalize from 'canonicalize';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { Api, registerAgent } from './support/api.js';
import { useServer } from './support/deployment.js';
import { bytesAt, readLeaves } from './support/log.js';
import { referenceRoot } from './support/reference-tree.js';

const shared = useServer();
const MIB = 1024 * 1024;
const RATINGS = '/v1/reputation-events';

let admin, stranger, rater, rated, key;
beforeAll(async () => {
  ({ admin, stranger } = shared.server);
  [rater, rated] = [await registerAgent(shared.server), await registerAgent(shared.server)];
  key = parseVerifierKey((await stranger.read('/v1/log')).verifierKey);
});

const rating = (changes = {}) => ({ agentId: rated.id, rating: 80, ...changes });
const ratings = (count, changes = {}) => ({
  events: Array.from({ length: count }, () => rating(changes)),
});
const sum = (text = '2 + 2 = 4', changes = {}) => ({ method: 'arithmetic', text, ...changes });
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const ratingWith = (member) => `{"agentId":"${rated.id}","rating":80,${member}}`;

describe('bad input', () => {
  const unknown = randomUUID();
  it.each([
    ['malformed JSON', () => rater.post(RATINGS, '{"rating": '), 400, 'malformed_json', /line 1/],
    [
      'bytes that are not UTF-8',
      () => rater.post(RATINGS, Buffer.from(ratingWith('"comment":"é"'), 'latin1')),
      400,
      'malformed_json',
      /UTF-8/,
    ],
    [
      'a body that is not an object',
      () => rater.post(RATINGS, '[]'),
      400,
      'invalid_field',
      /expected object/,
    ],
    [
      'a form',
      () => rater.post(RATINGS, 'a=1', { 'content-type': 'application/x-www-form-urlencoded' }),
      415,
      'not_json',
      /application\/json/,
    ],
    [
      'a wrong type',
      () => rater.post(RATINGS, rating({ rating: '80' })),
      400,
      'invalid_field',
      /^rating:/,
    ],
    [
      'a rating past 100',
      () => rater.post(RATINGS, rating({ rating: 101 })),
      400,
      'invalid_field',
      /^rating:.*100/,
    ],
    [
      'an unknown field',
      () => rater.post(RATINGS, rating({ coment: 'x' })),
      400,
      'unknown_field',
      /^coment:/,
    ],
    [
      'an unknown field named constructor',
      () => rater.post(RATINGS, ratingWith('"constructor":1')),
      400,
      'unknown_field',
      /^constructor:/,
    ],
    [
      'an unknown field named __proto__',
      () => rater.post(RATINGS, ratingWith('"__proto__":{}')),
      400,
      'unknown_field',
      /^__proto__:/,
    ],
    [
      'an unknown method',
      () => rater.post('/v1/checks', { method: 'vibes' }),
      400,
      'invalid_field',
      /^method:/,
    ],
    [
      'an unknown query field',
      () => rater.get('/v1/checks?agent=1'),
      400,
      'unknown_field',
      /^agent:/,
    ],
    [
      'a time with no offset',
      () => rater.get('/v1/checks?from=2027-01-01T10:00:00'),
      400,
      'invalid_field',
      /^from:.*offset/,
    ],
    [
      'a repeated key',
      () => rater.post(RATINGS, ratingWith('"r\\u0061ting":1')),
      400,
      'repeated_key',
      /^rating:/,
    ],
    [
      'a lone surrogate',
      () => rater.post(RATINGS, ratingWith('"comment":"\\ud800"')),
      400,
      'lone_surrogate',
      /^comment:/,
    ],
    [
      'an integer past 2^53',
      () => rater.post(RATINGS, ratingWith('"n":9007199254740993')),
      400,
      'inexact_number',
      /^n:.*2\^53/,
    ],
    [
      'JSON 65 deep',
      () => rater.post(RATINGS, ratingWith(`"n":${nested(64)}`)),
      400,
      'too_deep',
      /64/,
    ],
    ['JSON 400,000 deep', () => rater.post(RATINGS, nested(400_000)), 400, 'too_deep', /64/],
    [
      'a body past 1 MiB',
      () => rater.post(RATINGS, rating({ comment: 'x'.repeat(MIB) })),
      413,
      'body_too_large',
      /1 MiB/,
    ],
    [
      'a sum past 1 MiB',
      () => rater.post('/v1/checks', sum('1'.repeat(MIB))),
      413,
      'body_too_large',
      /1 MiB/,
    ],
    [
      'a batch past 8 MiB',
      () => rater.post(`${RATINGS}/batch`, ratings(9, { comment: 'x'.repeat(MIB) })),
      413,
      'body_too_large',
      /8 MiB/,
    ],
    [
      '1,001 events',
      () => rater.post(`${RATINGS}/batch`, ratings(1001)),
      400,
      'invalid_field',
      /^events:.*1000/,
    ],
    [
      'an empty batch',
      () => rater.post(`${RATINGS}/batch`, ratings(0)),
      400,
      'invalid_field',
      /^events:/,
    ],
    ['201 rows', () => rater.get('/v1/checks?limit=201'), 400, 'invalid_field', /^limit:.*200/],
    [
      'a long idempotency key',
      () => rater.post(RATINGS, rating(), { 'idempotency-key': 'k'.repeat(256) }),
      400,
      'invalid_field',
      /255/,
    ],
    [
      'an unknown agent',
      () => rater.post(RATINGS, rating({ agentId: unknown })),
      404,
      'agent_not_found',
      /^agentId:/,
    ],
    [
      'one unknown agent in a batch',
      () => rater.post(`${RATINGS}/batch`, { events: [rating(), rating({ agentId: unknown })] }),
      404,
      'agent_not_found',
      /^events\[1\]\.agentId:/,
    ],
    [
      'an unknown purchase',
      () => rater.post(RATINGS, rating({ purchaseId: unknown })),
      404,
      'purchase_not_found',
      /^purchaseId:/,
    ],
    [
      'a vouch for nobody',
      () => admin.post(`/v1/agents/${unknown}/vouch`),
      404,
      'agent_not_found',
      /^id:/,
    ],
    [
      'a delivery to nothing',
      () => rater.post(`/v1/purchases/${unknown}/delivery`, { result: {} }),
      404,
      'purchase_not_found',
      /^id:/,
    ],
    [
      'an unknown receipt',
      () => rater.get(`/v1/receipts/${'0'.repeat(64)}`),
      404,
      'receipt_not_found',
      /^id:/,
    ],
    ['an id that is no id', () => rater.get('/v1/checks/%00'), 404, 'check_not_found', /^id:/],
    [
      'a very long id',
      () => rater.get(`/v1/agents/${'a'.repeat(5000)}`),
      404,
      'agent_not_found',
      /^id:/,
    ],
    ['a broken URL', () => rater.get('/v1/agents/%zz'), 400, 'bad_request', /url/],
    ['an unknown route', () => rater.get('/v1/nothing'), 404, 'route_not_found', /nothing/],
    ['a self-rating', () => rated.post(RATINGS, rating()), 422, 'self_rating', /itself/],
    [
      'a name with a control character',
      () => stranger.post('/v1/agents', { name: 'a\u0007' }),
      400,
      'invalid_field',
      /^name:/,
    ],
    [
      'a name taken in another case',
      () => stranger.post('/v1/agents', { name: rated.name.toUpperCase() }),
      409,
      'name_taken',
      /^name:/,
    ],
    [
      'a mistyped wallet',
      () =>
        stranger.post('/v1/agents', {
          name: 'w',
          wallet: '0x036CbD53842c5426634e7929541eC2318f3dCF7f',
        }),
      400,
      'invalid_field',
      /^wallet:.*checksum/,
    ],
    ['no key', () => stranger.post(RATINGS, rating()), 401, 'missing_key', /Authorization/],
    [
      'a wrong key',
      () => new Api(shared.server, 'cf_wrong').post(RATINGS, rating()),
      401,
      'invalid_key',
      /unknown/,
    ],
    [
      'an agent that vouches',
      () => rater.post(`/v1/agents/${rater.id}/vouch`),
      403,
      'wrong_role',
      /admin/,
    ],
    [
      'rating as another',
      () => rater.post(RATINGS, rating({ agentId: rater.id, fromAgentId: rated.id })),
      403,
      'not_your_agent',
      /^fromAgentId:/,
    ],
    [
      'checking as another',
      () => rater.post('/v1/checks', sum('1 + 1 = 3', { agentId: rated.id })),
      403,
      'not_your_agent',
      /^agentId:/,
    ],
    [
      'minting for another',
      () => rater.post(`/v1/agents/${rated.id}/identity`),
      403,
      'not_your_agent',
      /^id:/,
    ],
  ])('%s is refused by name, and appends nothing', async (_name, send, status, code, detail) => {
    const size = await shared.server.size();
    const answer = await send();
    expect(answer.body).toMatchObject({ status, code, detail: expect.stringMatching(detail) });
    expect([answer.status, answer.headers.get('content-type')]).toEqual([
      status,
      expect.stringMatching(/^application\/problem\+json/),
    ]);
    expect(await shared.server.size()).toBe(size);
  });
});

describe('input at the limits', () => {
  it('takes a body of exactly 1 MiB, a batch of 1,000 and a source of 7 MiB', async () => {
    const padding = MIB - JSON.stringify(rating({ comment: '' })).length;
    expect((await rater.post(RATINGS, rating({ comment: 'x'.repeat(padding) }))).status).toBe(201);
    expect((await rater.write(`${RATINGS}/batch`, ratings(1000))).data).toHaveLength(1000);
    const source = { text: `${'filler '.repeat(MIB)}the needle is here` };
    expect(
      (await rater.write('/v1/checks', { method: 'quote', quote: 'the needle is here', source }))
        .data.verdict,
    ).toBe('SUPPORTED');
  });

  it('gives any text back exactly, hashed by RFC 8785', async () => {
    const comment =
      'NUL \0, CRLF \r\n, "quotes", \\ud800, {a,b}, 😀, e\u0301, \u2028 and \'; DROP TABLE records';
    const { receipt } = await rater.write(
      RATINGS,
      `\ufeff${JSON.stringify(rating({ comment }))}\r\n`,
    );
    const stored = await rated.read(`/v1/receipts/${receipt.id}`);
    expect(stored.content.value.comment).toBe(comment);
    expect(JSON.parse(stored.leaf).commitment).toBe(
      createHash('sha256').update(canonicalize(stored.content)).digest('hex'),
    );
    expect(canonicalize(JSON.parse(stored.leaf))).toBe(stored.leaf);
  });
});

describe('receipts', () => {
  it('verify, and are found by id or by leaf hash in any case', async () => {
    const { receipt } = await rater.write(RATINGS, rating());
    expect(verifyReceipt(receipt, key)).toMatchObject({ ok: true, content: 'verified' });
    const leafHash = referenceRoot([receipt.leaf]).toString('hex');
    for (const reference of [
      receipt.id,
      receipt.id.toUpperCase(),
      leafHash,
      leafHash.toUpperCase(),
    ]) {
      expect(await rater.read(`/v1/receipts/${reference}`)).toEqual(receipt);
    }
  });

  it('hold content for the parties and the operator alone', async () => {
    const outsider = await registerAgent(shared.server);
    const reader = new Api(
      shared.server,
      (await admin.write('/v1/keys', { role: 'read-only' })).data.apiKey,
    );
    const comment = (await rater.write(RATINGS, rating({ comment: 'a secret' }))).receipt.id;
    const check = (await rater.write('/v1/checks', sum('a secret'))).data.id;
    const whoSees = (path, text) =>
      Promise.all(
        [rater, rated, outsider, stranger, reader, admin].map(async (api) =>
          (await api.get(path)).text.includes(text),
        ),
      );

    expect(await whoSees(`/v1/receipts/${comment}`, 'a secret')).toEqual([
      true,
      true,
      false,
      false,
      true,
      true,
    ]);
    expect(await whoSees(`/v1/receipts/${check}`, 'a secret')).toEqual([
      true,
      false,
      false,
      false,
      true,
      true,
    ]);
    expect(await whoSees(`/v1/checks/${check}`, 'a secret')).toEqual([
      true,
      false,
      false,
      false,
      true,
      true,
    ]);
    expect(await whoSees(`/v1/receipts/${rater.id}`, rater.wallet.address)).toEqual([
      true,
      false,
      false,
      false,
      true,
      true,
    ]);
    expect(verifyReceipt(await stranger.read(`/v1/receipts/${comment}`), key)).toMatchObject({
      ok: true,
      content: 'absent',
    });
    expect((await reader.post(RATINGS, rating({ fromAgentId: rater.id }))).status).toBe(403);
  });

  it('are gapless and all verify when written at once, whatever their neighbours do', async () => {
    const start = await shared.server.size();
    const name = randomUUID();
    const [written, registered] = await Promise.all([
      Promise.all(Array.from({ length: 60 }, () => rater.write(RATINGS, rating()))),
      Promise.all(Array.from({ length: 10 }, () => stranger.post('/v1/agents', { name }))),
    ]);
    const winners = registered.filter(({ status }) => status === 201).map(({ body }) => body);
    const receipts = [...written, ...winners].map(({ receipt }) => receipt);
    expect(receipts.map(({ index }) => index).sort((a, b) => a - b)).toEqual(
      Array.from({ length: 61 }, (_, i) => start + i),
    );
    for (const receipt of receipts) expect(verifyReceipt(receipt, key).ok).toBe(true);
  });

  it('come from a batch in order, under the checkpoint that it answers with', async () => {
    const { data, checkpoint } = await admin.write(`${RATINGS}/batch`, {
      events: [10, 20, 30].map((n) => rating({ fromAgentId: rater.id, rating: n })),
    });
    const receipts = await Promise.all(data.map(({ id }) => stranger.read(`/v1/receipts/${id}`)));
    expect(receipts.map(({ leaf, index }) => [JSON.parse(leaf).facts.rating, index])).toEqual(
      data.map(({ index }, i) => [10 * (i + 1), index]),
    );
    expect(checkpoint).toBe((await stranger.get('/log/checkpoint')).text);
  });
});

describe('tiles', () => {
  beforeAll(() => rater.write(`${RATINGS}/batch`, ratings(600)));

  it('hold the leaves and hashes of the signed tree', async () => {
    const leaves = await readLeaves(stranger);
    const [, size, root] = (await stranger.get('/log/checkpoint')).text.split('\n');
    expect([leaves.length, referenceRoot(leaves).toString('base64')]).toEqual([Number(size), root]);
    expect(await bytesAt(stranger, '/log/tile/0/001')).toEqual(
      Buffer.concat(leaves.slice(256, 512).map((leaf) => referenceRoot([leaf]))),
    );
    expect(await bytesAt(stranger, '/log/tile/1/000.p/2')).toEqual(
      Buffer.concat([referenceRoot(leaves.slice(0, 256)), referenceRoot(leaves.slice(256, 512))]),
    );
  });

  it.each([
    ['entries/001', 'br, GZIP;q=0.5', 'gzip', 'accept-encoding'],
    ['entries/001', 'gzip;q=0, identity', null, 'accept-encoding'],
    ['entries/001', 'identity', null, 'accept-encoding'],
    ['0/001', 'gzip', null, null],
  ])('%s, asked for as "%s", has the encoding %s', async (path, accepted, encoding, vary) => {
    const { headers } = await stranger.get(`/log/tile/${path}`, { 'accept-encoding': accepted });
    expect([headers.get('content-encoding'), headers.get('vary')]).toEqual([encoding, vary]);
  });

  it.each([
    '0/999',
    '1/000',
    '63/000',
    '0/1',
    '0/000.p/256',
    'entries/x999/x999/x999/x999/x999/999',
  ])('%s is a 404 that no cache keeps', async (path) => {
    const { status, headers } = await stranger.get(`/log/tile/${path}`);
    expect([status, headers.get('cache-control')]).toEqual([404, 'no-store']);
  });
});

describe('idempotency keys', () => {
  const keyed = () => ({ 'idempotency-key': randomUUID() });

  it.each([
    [RATINGS, () => rating()],
    [`${RATINGS}/batch`, () => ratings(3)],
    ['/v1/checks', () => sum()],
    ['/v1/services', () => ({ name: 'a', type: 'b', price: '1', acceptance: { method: 'quote' } })],
    ['/v1/agents', () => ({ name: randomUUID() })],
  ])(
    'give the first answer of %s again, to concurrent and to later repeats',
    async (path, makeBody) => {
      const [headers, body] = [keyed(), makeBody()];
      const [first, ...concurrent] = await Promise.all(
        [1, 2, 3, 4].map(() => rater.write(path, body, headers)),
      );
      await rater.write(RATINGS, rating());
      const size = await shared.server.size();
      const later = await rater.write(path, JSON.stringify(body, null, 2), headers);
      for (const repeat of [...concurrent, later]) expect(repeat).toEqual(first);
      expect(await shared.server.size()).toBe(size);
    },
  );

  it('refuse another body, are scoped to the caller, and forget a refusal', async () => {
    const headers = keyed();
    expect((await rater.post(RATINGS, rating({ agentId: randomUUID() }), headers)).status).toBe(
      404,
    );
    const first = await rater.write('/v1/checks', sum(), headers);
    expect((await rater.post('/v1/checks', sum('3 + 3 = 6'), headers)).body).toMatchObject({
      status: 422,
      field: 'Idempotency-Key',
    });
    expect((await rated.write('/v1/checks', sum(), headers)).data.id).not.toBe(first.data.id);
    expect((await rater.post(RATINGS, rating(), headers)).status).toBe(201);
  });

  it('remember a write that changed nothing, so that its repeat undoes nothing', async () => {
    const [path, headers] = [`/v1/agents/${(await registerAgent(shared.server)).id}`, keyed()];
    await admin.write(`${path}/vouch`);
    const first = await admin.write(`${path}/vouch`, {}, headers);
    await admin.write(`${path}/unvouch`);
    expect(await admin.write(`${path}/vouch`, {}, headers)).toEqual(first);
    expect((await admin.read(path)).vouched).toBe(false);
  });

  it('never show a new API key to a second caller without a key', async () => {
    const [headers, body] = [keyed(), { name: randomUUID() }];
    const [first, second] = [
      await stranger.write('/v1/agents', body, headers),
      await stranger.write('/v1/agents', body, headers),
    ];
    expect(first.data.apiKey).toMatch(/^cf_/);
    expect(second.data).toEqual({ id: first.data.id, apiKey: null });
  });
});

describe('keys', () => {
  it('stop working once revoked, and an agent can be given another', async () => {
    const agent = await registerAgent(shared.server);
    await agent.write(RATINGS, rating());
    await admin.write(`/v1/keys/${agent.id}/revoke`);
    expect((await agent.post(RATINGS, rating())).status).toBe(401);
    const { apiKey } = (await admin.write('/v1/keys', { role: 'agent', agentId: agent.id })).data;
    expect((await new Api(shared.server, apiKey).write(RATINGS, rating())).data.fromAgentId).toBe(
      agent.id,
    );
  });
});

describe('the verdict view', () => {
  it('filters by agent, method, verdict and time, and pages by cursor', async () => {
    const agent = await registerAgent(shared.server);
    const quote = { method: 'quote', quote: 'blue whale', source: { text: 'A blue whale.' } };
    const checks = [];
    for (const body of [sum(), sum('2 + 2 = 5'), quote, sum('Trust me.')])
      checks.push((await agent.write('/v1/checks', body)).data);
    expect(checks.map(({ verdict }) => verdict)).toEqual([
      'SUPPORTED',
      'CONTRADICTED',
      'SUPPORTED',
      'NOT_CHECKED',
    ]);
    expect(await agent.read(`/v1/checks/${checks[1].id}`)).toEqual(checks[1]);

    const page = async (query) =>
      (await stranger.get(`/v1/checks?agentId=${agent.id}&${query}`)).body;
    const found = async (query) =>
      (await page(query)).data.map(({ id }) => checks.findIndex((check) => check.id === id));
    expect(await found('')).toEqual([3, 2, 1, 0]);
    expect(await found('verdict=SUPPORTED')).toEqual([2, 0]);
    expect(await found('verdict=SUPPORTED&method=quote')).toEqual([2]);
    expect(await found(`from=${checks[1].at}&to=${checks[3].at}`)).toEqual([2, 1]);
    expect(await found('to=2000-01-01')).toEqual([]);
    const { nextCursor } = await page('limit=2');
    expect(await found(`limit=2&cursor=${nextCursor}`)).toEqual([1, 0]);
    expect((await page(`limit=2&cursor=${nextCursor}`)).nextCursor).toBeNull();
  });
});

describe('the API reference', () => {
  it('describes each route with its body, its answer and who may call it', async () => {
    const { paths } = (await stranger.get('/openapi.json')).body;
    const { requestBody, responses, security } = paths[RATINGS].post;
    expect(requestBody.content['application/json'].schema.required).toEqual(['agentId', 'rating']);
    expect(responses[201].content['application/json'].schema.required).toEqual(['data', 'receipt']);
    expect(security).toEqual([{ apiKey: [] }]);
    expect(Object.keys(paths['/v1/purchases'].post.responses)).toEqual(
      expect.arrayContaining(['201', '202', '402']),
    );
    expect((await stranger.get('/docs')).text).toContain('Counterfoil API');
  });
});
