import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import canonicalize from 'canonicalize';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { Api, registerAgent } from './support/api.js';
import { jsonLines, runCli } from './support/cli.js';
import { createDeployment } from './support/deployment.js';
import { eventually } from './support/eventually.js';
import { readLeaves } from './support/log.js';
import { ALLOWANCE, chainOf, openMarket, PRICE } from './support/market.js';

jest.setTimeout(180_000);

let deployment;
afterEach(() => deployment.remove());

describe('with nothing set', () => {
  it('the demo plays the main job, and its receipt verifies once the server has stopped', async () => {
    deployment = await createDeployment(
      { ADMIN_KEY: undefined, RATE_LIMIT: undefined },
      { embedded: true },
    );
    const { code, stdout } = await runCli(['demo', '--exit', '--json'], deployment.settings);
    expect(code).toBe(0);
    const lines = jsonLines(stdout);
    const story = lines.map(({ step }) => step).join('\n');
    expect(story).toMatch(
      /settled. On chain, the seller holds 0.01 USDC and the buyer 0.99 USDC[^]*from 200 to 2\d\d[^]*value 100/,
    );
    expect(story).toMatch(
      /refunded. On chain, the seller holds 0.01 USDC and the buyer 0.99 USDC[^]*from 2\d\d to \d+[^]*value 0/,
    );
    const { receiptFile, verifierKey } = lines.at(-1);
    expect(await runCli(['verify', receiptFile, '--key', verifierKey])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Verified/),
    });

    // The admin key is shown once, and still works.
    const server = await deployment.start();
    expect(server.running.output.stdout).not.toContain('adminKey');
    expect(
      (await new Api(server, lines[0].adminKey).post('/v1/keys', { role: 'read-only' })).status,
    ).toBe(201);
    expect(await runCli(['serve'], deployment.settings)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^counterfoil: .*in use by another/),
    });
  });
});

describe('a restart on the same data folder', () => {
  it.each(['SIGTERM', 'SIGKILL'] as const)(
    'after %s keeps every receipt, balance and score, and finishes open work',
    async (signal) => {
      deployment = await createDeployment();
      const server = await deployment.start();
      const market = await openMarket(server, { minted: true });
      const sold = await market.trade('17 * 23 = 391', 'settled');
      await eventually(() => market.buyer.read(`/v1/purchases/${sold.id}/feedback`));
      const open = (await market.buy()).body.data;
      const snapshot = async () => ({
        leaves: await readLeaves(server.stranger),
        receipts: await Promise.all(
          sold.receipts.map(({ id }) => market.buyer.read(`/v1/receipts/${id}`)),
        ),
        verifierKey: (await server.stranger.read('/v1/log')).verifierKey,
        balances: await market.balances(),
        seller: await server.stranger.read(`/v1/agents/${market.seller.id}?fresh=true`),
      });
      const before = await snapshot();
      const { client } = await chainOf(server);

      const { code } = await server.stop(signal);
      expect(code).toBe(signal === 'SIGTERM' ? 0 : null);
      await eventually(() => expect(client.getChainId()).rejects.toThrow());
      await server.start();
      expect(await snapshot()).toEqual(before);

      // Stopped again straight after the delivery, while the payout is owed or under way.
      await market.deliver(open.id, '17 * 23 = 391');
      await server.restart(signal);
      await market.reaches(open.id, 'settled');
      expect(await market.balances()).toEqual({
        seller: 2n * PRICE,
        buyer: ALLOWANCE - 2n * PRICE,
      });
      expect(
        (await eventually(() => market.buyer.read(`/v1/purchases/${open.id}/feedback`)))
          .feedbackIndex,
      ).toBe(2);
    },
  );
});

describe('without workers', () => {
  it('a paid order is pending, never a second 402, and is funded once they run', async () => {
    deployment = await createDeployment();
    const api = await deployment.start(['serve', '--no-workers']);
    const market = await openMarket(api);
    const size = await api.size();
    // A payload may hold any key at all, and is recorded as it was sent.
    const payload = JSON.parse(
      '{"expression":"17 * 23","toJSON":{"b":1,"a":2},"__proto__":{"constructor":"\\u0000"}}',
    );
    const buying = market.buy({ payload });
    await eventually(async () => expect(await api.size()).toBe(size + 1));
    await api.stop();
    const { status, body } = await buying;
    expect([status, body.data.status]).toEqual([202, 'pending']);

    const server = await deployment.start();
    api.url = server.url;
    expect(canonicalize((await market.reaches(body.data.id, 'escrowed')).payload)).toBe(
      canonicalize(payload),
    );
    expect(
      verifyReceipt(
        body.receipt,
        parseVerifierKey((await server.stranger.read('/v1/log')).verifierKey),
      ).ok,
    ).toBe(true);
  });
});

describe('the rate limit', () => {
  it('counts each address and each key apart, and spares the admin', async () => {
    deployment = await createDeployment({ RATE_LIMIT: '3' });
    const server = await deployment.start();
    const agent = await registerAgent(server);
    const statuses = async (api) => {
      const seen = [];
      for (let i = 0; i < 4; i++) seen.push((await api.get('/v1/log')).status);
      return seen;
    };
    expect(await statuses(server.stranger)).toEqual([200, 200, 429, 429]);
    expect(await statuses(agent)).toEqual([200, 200, 200, 429]);
    expect(await statuses(server.admin)).toEqual([200, 200, 200, 200]);
    expect(Number((await agent.get('/v1/log')).headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await server.stranger.get('/health')).status).toBe(200);
  });
});

describe('a start that cannot work', () => {
  it('ends with one line that names the setting', async () => {
    deployment = await createDeployment();
    const taken = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(taken, 'listening');
    const { port } = taken.address();
    const file = join(deployment.dataDir, 'a-file');
    writeFileSync(file, '');

    const mistakes = {
      ADMIN_KEY: 'short',
      DATA_DIR: join(file, 'below'),
      DATABASE_URL: `postgres://127.0.0.1:${port}/none`,
      RPC_URL: `http://127.0.0.1:${port}`,
      REDIS_URL: `redis://127.0.0.1:${port}`,
      PORT: String(port),
      TLS_CERT: join(file, 'below'),
      PROT: '0',
    };
    for (const [name, value] of Object.entries(mistakes)) {
      const { code, stdout, stderr } = await runCli(['serve'], {
        ...deployment.settings,
        ADMIN_KEY: undefined,
        [name]: value,
      });
      // Nothing is deployed, and the admin key's one showing is not spent.
      expect([code, stdout, stderr]).toEqual([
        1,
        '',
        expect.stringMatching(new RegExp(`^counterfoil: .*COUNTERFOIL_${name}.*\n$`)),
      ]);
    }
    taken.close();

    // A file where a folder belongs is refused to root too.
    const chainFolder = join(deployment.dataDir, 'chain');
    writeFileSync(chainFolder, '');
    expect((await runCli(['serve'], deployment.settings)).stderr).toMatch(
      /^counterfoil: Cannot write to the data folder .*chain.*\n$/,
    );
    rmSync(chainFolder);

    writeFileSync(join(deployment.dataDir, 'keys', 'signing.key'), 'PRIVATE+KEY+cut short');
    expect((await runCli(['serve'], deployment.settings)).stderr).toMatch(/signing key is damaged/);
  });
});
