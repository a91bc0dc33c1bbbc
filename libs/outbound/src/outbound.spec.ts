import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { isPublicAddress } from './addresses.js';
import { guardedFetch } from './fetch.js';
import {
  assertPublicUrl,
  outboundFetch,
  OutboundTimeoutError,
  PrivateAddressError,
  ResponseTooLargeError,
  UnusableUrlError,
} from './index.js';
import { lookUpInDns, lookUpInSystem, nameServers } from './names.js';

describe('which addresses are public', () => {
  it.each([
    ...['0.0.0.0', '10.1.2.3', '100.64.0.1', '127.0.0.1', '169.254.1.1', '172.16.0.1'],
    ...['172.31.255.255', '192.168.1.1', '198.18.0.1', '224.0.0.1', '255.255.255.255'],
    ...['::', '::1', '::7f00:1', 'fe80::1', 'fc00::1', 'fec0::1', 'ff02::1', '2002:7f00:1::'],
    ...['2001:db8::1', '64:ff9b:1::1', 'not an address'],
  ])('%s is not', (address) => {
    expect(isPublicAddress(address)).toBe(false);
  });

  it.each(['11.0.0.1', '172.15.255.255', '172.32.0.1', '2600::1'])('%s is', (address) => {
    expect(isPublicAddress(address)).toBe(true);
  });

  it('judges an IPv4 address the same inside an IPv6 one', () => {
    fc.assert(
      fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), (address, prefix) => {
        expect(isPublicAddress(prefix + address)).toBe(isPublicAddress(address));
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('fetching', () => {
  const limits = { timeoutMs: 20_000, redirects: 'follow' } as const;
  const open = outboundFetch({ ...limits, allowPrivate: true });
  let server: Server;
  let port: number;
  let connections = 0;
  const at = (path: string, host = '127.0.0.1') => `http://${host}:${port}${path}`;

  beforeAll(async () => {
    server = createServer((request, response) => {
      const { pathname, searchParams } = new URL(at(request.url ?? ''));
      const location = searchParams.get('to');
      if (location) response.writeHead(302, { location }).end();
      else if (pathname === '/stall') response.write('the start');
      else if (pathname === '/odd') response.writeHead(999).end();
      else if (pathname === '/empty') response.writeHead(204).end();
      else if (pathname === '/bomb') {
        response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(1001)));
      } else if (pathname !== '/silent') request.pipe(response);
    });
    server.on('connection', () => connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    ({ port } = server.address() as AddressInfo);
  });

  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });

  it.each(['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
    'opens no connection to %s',
    async (host) => {
      const before = connections;
      const guarded = outboundFetch({ ...limits, allowPrivate: false });
      await expect(guarded(at('/', host))).rejects.toThrow(PrivateAddressError);
      await expect(assertPublicUrl(at('/', host), { allowPrivate: false })).rejects.toThrow(
        PrivateAddressError,
      );
      expect(connections).toBe(before);
    },
  );

  it('reaches a private address when that is allowed', async () => {
    const answer = await open(at('/', 'localhost'), { method: 'POST', body: 'héllo' });
    expect(await answer.text()).toBe('héllo');
    await expect(assertPublicUrl(at('/'), { allowPrivate: true })).resolves.toBeUndefined();
  });

  it('guards each hop of a redirect', async () => {
    // The same server under two spellings, of which this rule allows one.
    const guarded = guardedFetch(
      { lookUp: lookUpInDns, allows: (address) => address === '127.0.0.1' },
      limits,
    );
    expect((await guarded(at(`/?to=${at('/next')}`))).url).toBe(at('/next'));
    await expect(guarded(at(`/?to=${at('/', '[::ffff:127.0.0.1]')}`))).rejects.toThrow(
      PrivateAddressError,
    );
    await expect(open(at('/?to=data:,text'))).rejects.toThrow(/scheme/);
  });

  describe('with a stand-in name server', () => {
    const socket = createSocket('udp4');
    const unanswered: (() => void)[] = [];
    const LOOPBACK_RECORD = Buffer.from('c00c000100010000000000047f000001', 'hex');
    const guarded = outboundFetch({ ...limits, allowPrivate: false });

    beforeAll(async () => {
      socket.on('message', (query, { port: sender }) => {
        const end = query.indexOf(0, 12) + 5;
        const isKnown = query.includes('known') && query.readUInt16BE(end - 4) === 1;
        const header = [0x81, query.includes('known') ? 0x80 : 0x83, 0, 1, 0, +isKnown, 0, 0, 0, 0];
        const parts = [query.subarray(0, 2), Buffer.from(header), query.subarray(12, end)];
        const answer = () =>
          socket.send(isKnown ? [...parts, LOOPBACK_RECORD] : parts, sender, '127.0.0.1');
        if (query.includes('hanging')) unanswered.push(answer);
        else answer();
      });
      await once(socket.bind(0, '127.0.0.1'), 'listening');
      nameServers.setServers([`127.0.0.1:${socket.address().port}`]);
    });
    afterAll(() => void socket.close());

    it('refuses a name with a private address, and names one with none', async () => {
      await expect(guarded(at('/', 'known.test'))).rejects.toThrow(PrivateAddressError);
      await expect(assertPublicUrl(at('/', 'known.test'), { allowPrivate: false })).rejects.toThrow(
        PrivateAddressError,
      );
      await expect(guarded(at('/', 'absent.test'))).rejects.toThrow('ENOTFOUND');
    });

    it('is not held up by names that hang', async () => {
      let ended = 0;
      const hanging = Array.from({ length: 16 }, (_, n) =>
        guarded(at('/', `hanging${n}.test`)).catch(() => ended++),
      );
      while (unanswered.length < 32) await once(socket, 'message');
      const reaching = guardedFetch({ lookUp: lookUpInDns, allows: () => true }, limits);
      expect([(await reaching(at('/', 'known.test'))).status, ended]).toEqual([200, 0]);
      for (const answer of unanswered) answer();
      await Promise.all(hanging);
    });
  });

  it("has one of the system's lookups under way for a name, and keeps no answer", async () => {
    const first = lookUpInSystem('localhost');
    expect(lookUpInSystem('localhost')).toBe(first);
    await first;
    expect(lookUpInSystem('localhost')).not.toBe(first);
  });

  it('hands back a redirect that it may not follow', async () => {
    const direct = outboundFetch({ ...limits, allowPrivate: true, redirects: 'refuse' });
    expect(await direct(at('/?to=/next'))).toMatchObject({ status: 302, ok: false });
  });

  it.each([
    ['/odd', 999],
    ['/empty', 204],
  ])('keeps the status of %s', async (path, status) => {
    expect((await open(at(path))).status).toBe(status);
  });

  it.each(['data:,text', 'nowhere', 'http://me:secret@127.0.0.1/'])('refuses %s', async (url) => {
    await expect(open(url)).rejects.toThrow(UnusableUrlError);
  });

  it('counts a body after decompression', async () => {
    const upTo = async (maxBytes: number) =>
      (await outboundFetch({ ...limits, allowPrivate: true, maxBytes })(at('/bomb'))).text();
    await expect(upTo(1001)).resolves.toHaveLength(1001);
    await expect(upTo(1000)).rejects.toThrow(ResponseTooLargeError);
  });

  it.each(['/silent', '/stall'])('gives up on %s', async (path) => {
    const hasty = outboundFetch({ ...limits, allowPrivate: true, timeoutMs: 200 });
    await expect(hasty(at(path)).then((answer) => answer.text())).rejects.toThrow(
      OutboundTimeoutError,
    );
  });

  it("stops at the caller's signal", async () => {
    const controller = new AbortController();
    const answer = await open(at('/stall'), { signal: controller.signal });
    controller.abort(new Error('enough'));
    await expect(answer.text()).rejects.toThrow('enough');
  });
});
