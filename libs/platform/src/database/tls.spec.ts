import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { silentLogger } from '../../../../test/support/database.js';
import { connectRedis } from '../queues/redis.js';
import { Database } from './database.js';
import { withTlsModeSpeltOut } from './tls.js';

describe("a database URL's TLS mode", () => {
  it.each([
    ['?sslmode=require', '?sslmode=verify-full'],
    ['?a=b%2Fc&sslmode=prefer&sslsni=1', '?a=b%2Fc&sslmode=verify-full&sslsni=1'],
    ['?sslmode=verify-ca&sslrootcert=/ca.pem', '?sslmode=verify-full&sslrootcert=/ca.pem'],
    ['?sslmode=require&uselibpqcompat=true', '?sslmode=require&uselibpqcompat=true'],
    ['?sslmode=disable', '?sslmode=disable'],
    ['?application_name=ssl', '?application_name=ssl'],
  ])('%s is given to the driver as %s', (given, spelt) => {
    expect(withTlsModeSpeltOut(`postgres://db/cf${given}`)).toBe(`postgres://db/cf${spelt}`);
  });

  it.each(['sslMode', 'SSLMODE', 'ssl_mode', 'tls'])('is refused if it is named %s', (name) => {
    expect(() => withTlsModeSpeltOut(`postgres://db/cf?${name}=require`)).toThrow(
      `has the parameter ${name}, which does not turn TLS on`,
    );
  });
});

// Each of these ends in the handshake, so a socket that goes no further is server enough.
describe('a connection over TLS that fails', () => {
  const folder = mkdtempSync(join(tmpdir(), 'counterfoil-tls-'));
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  let greet: (socket: Socket) => void;
  const server = createServer((socket) => greet(socket.on('error', () => undefined)));
  const port = () => (server.address() as AddressInfo).port;
  beforeAll(async () => {
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=elsewhere'.split(' ');
    execFileSync('openssl', [...request, '-out', cert, '-keyout', key], { stdio: 'ignore' });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });

  it('to a port that answers in plain text says so in one line', async () => {
    greet = (socket) => socket.once('data', () => socket.end('-ERR unknown command\r\n'));
    await expect(connectRedis(`rediss://127.0.0.1:${port()}`, jest.fn())).rejects.toThrow(
      /^Cannot reach Redis \([a-z ]+\)\..* must speak TLS.*$/,
    );
  });

  const secure = (socket: Socket) =>
    new TLSSocket(socket, { isServer: true, cert: readFileSync(cert), key: readFileSync(key) })
      .on('error', () => undefined)
      .resume();

  it.each([
    ['no TLS', 'N', '', 'Turn ssl on in Postgres'],
    ['an unknown authority', 'S', '', 'sslrootcert=FILE'],
    ['another name', 'S', `&sslrootcert=${cert}`, 'a host name that its certificate lists'],
    ['a missing file', 'S', `&sslrootcert=${cert}.gone`, 'PEM files that this user can read'],
  ])('to Postgres, for %s, says what to do', async (_fault, offer, more, advice) => {
    greet = (socket) =>
      socket.once('data', () => {
        socket.write(offer);
        if (offer === 'S') secure(socket);
      });
    const url = `postgres://cf@127.0.0.1:${port()}/cf?sslmode=require${more}`;
    await expect(Database.visit(url, silentLogger, () => Promise.resolve())).rejects.toThrow(
      advice,
    );
  });

  it.each(['rediss', 'REDISS'])('to Redis by %s:// says what to do', async (scheme) => {
    greet = secure;
    await expect(connectRedis(`${scheme}://127.0.0.1:${port()}`, jest.fn())).rejects.toThrow(
      'NODE_EXTRA_CA_CERTS',
    );
  });
});
