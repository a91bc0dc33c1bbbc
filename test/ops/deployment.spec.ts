import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { Agent, request } from 'undici';
import { parse } from 'yaml';
import { Api } from '../support/api.js';
import { jsonLines, runCli } from '../support/cli.js';
import { createDeployment } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { openMarket } from '../support/market.js';
import { postgresUrl } from '../support/scratch.js';
import { withDatabase } from '../support/sql.js';

jest.setTimeout(180_000);

const fileText = (name) => readFileSync(resolve(__dirname, '../..', name), 'utf8');

/** The image's health check, as Docker would run it. */
function healthCheck(env) {
  const [program, ...args] = JSON.parse(
    /^HEALTHCHECK .*? CMD (.*)$/m.exec(fileText('Dockerfile'))[1],
  );
  return spawnSync(program, args, { env: { ...process.env, ...env } }).status;
}

async function diagnose(settings) {
  const { code, stdout } = await runCli(['doctor', '--json'], settings);
  const [{ findings }] = jsonLines(stdout);
  const faults = findings.filter(({ ok }) => !ok).map(({ name, detail }) => `${name}: ${detail}`);
  return { code, faults, looked: findings.map(({ name }) => name) };
}

let deployment;
afterAll(() => deployment?.remove());
async function anew(...args) {
  await deployment?.remove();
  return (deployment = await createDeployment(...args));
}

(postgresUrl ? describe : describe.skip)(
  'the nodes of docker-compose.yml, as plain processes (needs TEST_DATABASE_URL)',
  () => {
    const { services } = parse(fileText('docker-compose.yml'), { merge: true });
    let first, second, worker, market;

    const gauge = async (name) => {
      const { text } = await second.stranger.get('/metrics');
      const line = text.split('\n').find((each) => each.startsWith(`counterfoil_${name} `));
      return line && Number(line.split(' ')[1]);
    };
    const workerHealth = async () =>
      (await runCli(services.worker.healthcheck.test.slice(2), deployment.settings)).code;

    it('all start at once on an empty database, and serve one log', async () => {
      await anew();
      const nodes = Object.values(services).filter(({ build }) => build);
      [first, second, worker] = await Promise.all(
        nodes.map(({ command }) => deployment.start(command)),
      );
      expect(await second.stranger.read('/v1/log')).toEqual(await first.stranger.read('/v1/log'));

      market = await openMarket(first);
      const { id } = await market.trade('17 * 23 = 391', 'settled');
      expect((await new Api(second, market.buyer.key).read(`/v1/purchases/${id}`)).status).toBe(
        'settled',
      );
      expect(healthCheck({ COUNTERFOIL_PORT: new URL(second.url).port })).toBe(0);
      expect(await workerHealth()).toBe(0);
      expect(await diagnose({ ...deployment.settings, URL: second.url })).toMatchObject({
        code: 0,
        looked: expect.arrayContaining(['database', 'server', 'work', 'escrow']),
      });
    });

    it('gives every metric that the example alerts use', async () => {
      await first.stranger.get('/v1/keys');
      const { text, headers } = await first.stranger.get('/metrics');
      expect(headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
      const used = fileText('deploy/alerts.yml').match(/counterfoil_\w+/g);
      expect(used.length).toBeGreaterThan(10);
      for (const name of used) expect(text).toMatch(new RegExp(`^${name}[{ ]`, 'm'));
      expect(text).toContain('counterfoil_problems_total{operation="keys",status="401"} 1');
      expect(text).toMatch(/^counterfoil_append_seconds_count [1-9]/m);
      expect(text).not.toMatch(/[0-9a-f]{8}-[0-9a-f]{4}|0x[0-9a-f]/);
    });

    it('shows work that fails, until it is done', async () => {
      const { id } = (await market.buy()).body.data;
      await eventually(async () =>
        expect(await gauge('oldest_unsettled_purchase_seconds')).toBeGreaterThan(0),
      );
      const sql = (text) => withDatabase(deployment, (database) => database.query(text));
      await sql('ALTER TABLE chain_transactions ADD CONSTRAINT broken CHECK (false) NOT VALID');
      await market.deliver(id, '17 * 23 = 391');
      const failing = async () => (await second.admin.read('/v1/queues')).failing;
      await eventually(async () =>
        expect(await failing()).toMatchObject([{ kind: 'purchase', subject: id, retryable: true }]),
      );
      await second.admin.write('/v1/chain/retry', { kind: 'purchase', subject: id });
      await sql('ALTER TABLE chain_transactions DROP CONSTRAINT broken');
      await market.reaches(id, 'settled');
      await eventually(async () => expect(await failing()).toEqual([]));
      await eventually(async () =>
        expect(await gauge('oldest_unsettled_purchase_seconds')).toBe(0),
      );
    });

    it('tells when the worker or a node has stopped', async () => {
      await Promise.all([worker.stop(), first.stop()]);
      await eventually(async () => expect(await gauge('workers')).toBe(0));
      expect(await workerHealth()).toBe(1);
      expect(healthCheck({ COUNTERFOIL_PORT: new URL(first.url).port })).toBe(1);
      expect(await diagnose({ ...deployment.settings, URL: second.url })).toMatchObject({
        code: 1,
        faults: expect.arrayContaining([expect.stringMatching(/^work: No worker/)]),
      });
    });

    it('stays live but not ready while the database is away', async () => {
      const name = new URL(deployment.databaseUrl).pathname.slice(1);
      const { Client } = await import('pg');
      const client = new Client(postgresUrl);
      await client.connect();
      await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
      await client.query(
        'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1',
        [name],
      );
      await eventually(async () => expect((await second.stranger.get('/health')).status).toBe(503));
      expect((await second.stranger.get('/health/live')).status).toBe(200);
      await eventually(async () => expect(await gauge('database_up')).toBe(0));
      expect(await gauge('log_size')).toBeUndefined();
      await client
        .query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`)
        .finally(() => client.end());
      await eventually(() => second.stranger.read('/health'));
    });
  },
);

describe('a start', () => {
  const path = (name) => join(deployment.dataDir, name);
  const refusal = async (more) => {
    const { code, stderr } = await runCli(['serve'], {
      ...deployment.settings,
      LOG_LEVEL: 'error',
      ...more,
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^counterfoil: .*\n$/)]);
    return stderr;
  };

  beforeAll(async () => {
    await anew();
    for (const name of ['own', 'other']) {
      const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
      const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
      const files = ['-keyout', path(`${name}.key`), '-out', path(`${name}.pem`)];
      execFileSync('openssl', ['req', '-x509', ...key, ...subject, ...files], { stdio: 'ignore' });
    }
  });

  it('with a certificate speaks HTTPS, and warns of a name that it does not know', async () => {
    const tls = { TLS_CERT: path('own.pem'), TLS_KEY: path('own.key') };
    const server = await deployment.start(['serve'], { ...tls, COLOUR: 'blue', API_KEY: 'any' });
    expect(server.url).toMatch(/^https:/);
    const dispatcher = new Agent({ connect: { ca: readFileSync(tls.TLS_CERT) } });
    const { body } = await request(`${server.url}/health`, { dispatcher });
    expect(await body.json()).toMatchObject({ status: 'ok' });
    await dispatcher.close();
    expect(
      healthCheck({ COUNTERFOIL_PORT: new URL(server.url).port, COUNTERFOIL_TLS_CERT: 'set' }),
    ).toBe(0);
    // Connections that have asked nothing are dropped at once, not after the wait for open requests.
    const address = { host: '127.0.0.1', port: Number(new URL(server.url).port) };
    const silent = [connect(address), connectTls({ ...address, ca: readFileSync(tls.TLS_CERT) })];
    await Promise.all([once(silent[0], 'connect'), once(silent[1], 'secureConnect')]);
    const stopped = server.stop();
    await eventually(
      () => expect(silent.map((each) => each.resume().closed)).toEqual([true, true]),
      15_000,
    );
    const { stderr } = await stopped;
    expect(stderr.match(/COUNTERFOIL_\w+ is not a setting/g)).toEqual([
      'COUNTERFOIL_COLOUR is not a setting',
    ]);
  });

  it("is refused in one line for a mistyped name, another's key, or the wrong chain", async () => {
    expect(await refusal({ DATABSE_URL: 'postgres://x' })).toMatch(
      /Did you mean COUNTERFOIL_DATABASE_URL\?/,
    );
    expect(await refusal({ TLS_CERT: path('own.pem'), TLS_KEY: path('other.key') })).toMatch(
      /its own key/,
    );

    const mainnet = createServer((incoming, response) =>
      incoming.once('data', (bytes) =>
        response.end(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(bytes).id, result: '0x1' })),
      ),
    ).listen(0, '127.0.0.1');
    await once(mainnet, 'listening');
    const RPC_URL = `http://127.0.0.1:${mainnet.address().port}`;
    expect(await refusal({ RPC_URL }).finally(() => mainnet.close())).toMatch(
      /on chain 1, not 84532: set COUNTERFOIL_RPC_URL/,
    );
  });

  it('is refused on a database that a newer release has migrated', async () => {
    await withDatabase(deployment, (database) =>
      database.query(`INSERT INTO migrations (timestamp, name) VALUES (1, 'Future')`),
    );
    expect(await refusal({})).toMatch(/migration Future.*Upgrade/);
  });

  it('is preceded by a doctor, who names every fault at once and changes nothing', async () => {
    const taken = createServer((_, response) => response.destroy()).listen(0, '127.0.0.1');
    await once(taken, 'listening');
    const { port } = taken.address();
    writeFileSync(path('a-file'), '');
    const { code, faults } = await diagnose({
      ...{
        PORT: String(port),
        DATA_DIR: path('a-file/below'),
        TLS_CERT: path('own.pem'),
        COLOUR: 'blue',
      },
      ...{ DATABASE_URL: `postgres://127.0.0.1:${port}/x`, REDIS_URL: `redis://127.0.0.1:${port}` },
      RPC_URL: `http://127.0.0.1:${port}`,
    }).finally(() => taken.close());
    expect([code, faults.map((fault) => fault.split(':')[0])]).toEqual([
      1,
      ['settings', 'data', 'tls', 'database', 'queue', 'server', 'port', 'chain'],
    ]);
    expect(await diagnose({ PORT: String(port), DATA_DIR: path('new') })).toMatchObject({
      code: 0,
      faults: [],
    });
    expect(existsSync(path('new'))).toBe(false);
  });
});
