import { get } from 'node:http';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { Api, registerAgent } from '../support/api.js';
import { ADMIN_KEY, useServer } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { postgresUrl } from '../support/scratch.js';
import { dump, withDatabase } from '../support/sql.js';

const shared = useServer({ PUBLIC_URL: 'https://ledger.example/books' });
const itOnServer = postgresUrl ? it : it.skip;

const OWN_PAGE = { 'counterfoil-explorer': '1', 'sec-fetch-site': 'same-origin' };

async function signIn(key: string, headers = {}) {
  const answer = await new Api(shared.server, key).post('/sign-in', {}, headers);
  const setCookie = String(answer.headers.get('set-cookie'));
  return { setCookie, cookie: setCookie.split(';')[0] };
}

const roleOf = async (headers, api = shared.server.stranger) =>
  (await api.get('/session', headers)).body.data.role;

/** Unlike fetch, it sends any Host and leaves the body as it came. */
const getRaw = (path: string, headers = {}) =>
  new Promise<{ headers; body: Buffer }>((resolve, reject) =>
    get(shared.server.url + path, { headers }, async (response) =>
      resolve({ headers: response.headers, body: Buffer.concat(await response.toArray()) }),
    ).on('error', reject),
  );

describe('the pages', () => {
  it.each([
    ['/', './'],
    ['/records?type=a/b/c', './'],
    ['/receipts/abc', './../'],
    ['/operator/webhooks/abc/', './../../../'],
  ])('answer at %s, with the way back to their root', async (path, base) => {
    const { status, text, headers } = await shared.server.stranger.get(path);
    expect(status).toBe(200);
    expect(text).toContain(`<base href="${base}" />`);
    const policy = headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self'");
    expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
  });

  it('take their root from the public URL when they are asked for by its host', async () => {
    const { body } = await getRaw('/', { host: 'ledger.example' });
    expect(String(body)).toContain('<base href="/books/" />');
  });

  it.each(['/v1/nothing', '/nothing', '/log/nothing', '/assets/nothing.js'])(
    'leave the 404 of %s to the API',
    async (path) => {
      const { status, body } = await shared.server.stranger.get(path, { accept: 'text/html' });
      expect([status, body.code]).toEqual([404, 'route_not_found']);
    },
  );

  it('send their script compressed, to be kept for good', async () => {
    const { text } = await shared.server.stranger.get('/');
    const path = String(/src="\.(\/assets\/[^"]+\.js)"/.exec(text)?.[1]);
    const plain = await getRaw(path);
    const brotli = await getRaw(path, { 'accept-encoding': 'gzip, br' });
    const gzip = await getRaw(path, { 'accept-encoding': 'gzip' });
    expect(brotliDecompressSync(brotli.body).equals(plain.body)).toBe(true);
    expect(gunzipSync(gzip.body).equals(plain.body)).toBe(true);
    expect(brotli.headers['cache-control']).toContain('immutable');
    expect(brotli.headers.vary).toMatch(/accept-encoding/i);
  });
});

describe('a session', () => {
  it('is a cookie that scripts cannot read, and that does not hold the key', async () => {
    const { setCookie, cookie } = await signIn(ADMIN_KEY);
    expect(setCookie).toMatch(
      /^counterfoil_session=[\w-]{43}; Max-Age=43200; HttpOnly; SameSite=Strict$/,
    );
    expect(await roleOf({ cookie, ...OWN_PAGE })).toBe('admin');
    const { headers } = await shared.server.stranger.get('/v1/checks', { cookie, ...OWN_PAGE });
    expect(headers.get('cache-control')).toBe('no-store');
    expect((await signIn(ADMIN_KEY, { origin: 'https://ledger.example' })).setCookie).toContain(
      'Secure',
    );
  });

  it('needs a key, and cannot renew itself', async () => {
    const { cookie } = await signIn(ADMIN_KEY);
    const { stranger } = shared.server;
    expect((await stranger.post('/sign-in', {}, { cookie, ...OWN_PAGE })).status).toBe(401);
    expect((await new Api(shared.server, 'a guess').post('/sign-in')).status).toBe(401);
  });

  it.each([
    ['no sign of the explorer', {}],
    ['a form on another site', { 'sec-fetch-site': 'cross-site' }],
    ['a script on a sibling host', { ...OWN_PAGE, 'sec-fetch-site': 'same-site' }],
  ])('is ignored in a request with %s', async (_, signs) => {
    const headers = { cookie: (await signIn(ADMIN_KEY)).cookie, ...signs };
    const { stranger } = shared.server;
    expect(await roleOf(headers)).toBe('anonymous');
    expect((await stranger.post('/v1/keys', { role: 'admin' }, headers)).status).toBe(401);
    await stranger.post('/sign-out', {}, headers);
    expect(await roleOf({ ...headers, ...OWN_PAGE })).toBe('admin');
  });

  it('is never offered to another origin by CORS', async () => {
    for (const method of ['OPTIONS', 'GET']) {
      const { headers } = await fetch(`${shared.server.url}/v1/checks`, {
        method,
        headers: { origin: 'https://other.example', 'access-control-request-method': 'GET' },
      });
      expect(headers.get('access-control-allow-credentials')).toBeNull();
    }
  });

  it("has its key's role, and ends when the key is revoked", async () => {
    const { admin, stranger } = shared.server;
    const { data: key } = await admin.write('/v1/keys', { role: 'read-only' });
    const headers = { cookie: (await signIn(key.apiKey)).cookie, ...OWN_PAGE };
    expect((await stranger.get('/v1/chain', headers)).status).toBe(200);
    expect((await stranger.post('/v1/keys', { role: 'admin' }, headers)).status).toBe(403);
    await admin.write(`/v1/keys/${key.id}/revoke`);
    expect(await roleOf(headers)).toBe('anonymous');
    expect((await stranger.get('/v1/chain', headers)).status).toBe(401);
  });

  it('ends on signing out, even for a copy of the cookie', async () => {
    const headers = { cookie: (await signIn(ADMIN_KEY)).cookie, ...OWN_PAGE };
    const answer = await shared.server.stranger.post('/sign-out', {}, headers);
    expect(answer.headers.get('set-cookie')).toContain('Max-Age=0');
    expect(await roleOf(headers)).toBe('anonymous');
  });

  it("ends when it is the oldest of a key's 21", async () => {
    const { key } = await registerAgent(shared.server);
    const cookies: string[] = [];
    while (cookies.length < 21) cookies.push((await signIn(key)).cookie);
    const roles = await Promise.all(cookies.map((cookie) => roleOf({ cookie, ...OWN_PAGE })));
    expect(roles).toEqual(['anonymous', ...Array(20).fill('agent')]);
  });

  it('is one of 20 at most, even when all are opened at once', async () => {
    const { key } = await registerAgent(shared.server);
    const sessions = await Promise.all(Array.from({ length: 30 }, () => signIn(key)));
    const roles = await Promise.all(sessions.map(({ cookie }) => roleOf({ cookie, ...OWN_PAGE })));
    expect(roles.filter((role) => role === 'agent')).toHaveLength(20);
  });

  itOnServer('is stored without its key or token, and expires', async () => {
    const { cookie } = await signIn(ADMIN_KEY);
    await withDatabase(shared.deployment, async (database) => {
      const stored = JSON.stringify(await dump(database, ['sessions']));
      expect(stored).toContain('sealed_key');
      for (const secret of [
        ADMIN_KEY,
        Buffer.from(ADMIN_KEY).toString('hex'),
        cookie.split('=')[1],
      ])
        expect(stored).not.toContain(secret);
      await database.query('UPDATE sessions SET expires_at = now()');
    });
    expect(await roleOf({ cookie, ...OWN_PAGE })).toBe('anonymous');
  });

  itOnServer('works on another node, unless that node no longer takes the key', async () => {
    const { admin } = shared.server;
    const otherKey = 'another admin key, also of 32 characters';
    const other = await shared.deployment.start(['serve', '--no-workers'], { ADMIN_KEY: otherKey });
    const roleThere = (cookie) => roleOf({ cookie, ...OWN_PAGE }, other.stranger);
    const { data: key } = await admin.write('/v1/keys', { role: 'admin' });
    const { cookie } = await signIn(key.apiKey);
    expect(await roleThere(cookie)).toBe('admin');
    expect(await roleThere((await signIn(ADMIN_KEY)).cookie)).toBe('anonymous');
    await admin.write(`/v1/keys/${key.id}/revoke`);
    await eventually(async () => expect(await roleThere(cookie)).toBe('anonymous'));
  });
});
