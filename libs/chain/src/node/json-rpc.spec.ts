import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { json } from 'node:stream/consumers';
import { zeroAddress } from 'viem';
import { ChainUnavailableError } from '../errors.js';
import { logsBetween } from '../logs.js';
import type { Rpc } from '../rpc.js';
import { withNode } from '../with-node.js';
import { HttpEndpoint } from './json-rpc.js';

describe("a provider's failure", () => {
  const refuse =
    (status: number): RequestListener =>
    (request, response) => {
      const error = { code: -32000, message: `bad key in ${request.url}` };
      response.writeHead(status).end(JSON.stringify({ error }));
    };

  it.each<[string, RequestListener, string]>([
    ['a refusal', refuse(401), 'bad key in'],
    ['a rate limit', refuse(429), 'HTTP 429'],
    ['a web page', (request, response) => response.end(`<p>${request.url}`), 'no JSON-RPC answer'],
    ['a hang-up', (request) => request.socket.destroy(), 'ECONNRESET'],
    ['silence', () => undefined, 'timed out'],
  ])('is named without the URL: %s', async (kind, listener, cause) => {
    const server = createServer(listener).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v2/secret-1?key=secret-2`;
    const endpoint = new HttpEndpoint(url, kind === 'silence' ? 20 : 10_000);
    const error = await endpoint.request({ method: 'eth_chainId' }).catch((thrown) => thrown);
    await endpoint.stop();
    server.close().closeAllConnections();
    expect(error).toBeInstanceOf(ChainUnavailableError);
    expect(error).toHaveProperty('message', expect.stringContaining(cause));
    expect(inspect(error)).not.toContain('secret');
  });
});

describe('a provider like the one in front of Base', () => {
  type Answer = [status: number, body: object];
  const overRate = { error: { code: -32016, message: 'over rate limit' } };
  const tooLarge = { error: { code: -32020, message: 'backend response too large' } };

  /** Gives the width of each range that was asked for, and what `read` gave or threw. */
  async function ask(
    answer: (width: number, nth: number) => Answer,
    read: (rpc: Rpc) => Promise<unknown>,
  ) {
    const widths: number[] = [];
    const server = createServer(async (request, response) => {
      const [{ fromBlock, toBlock }] = (await json(request)).params;
      const width = toBlock - fromBlock + 1;
      const [status, body] = answer(width, widths.push(width));
      response.writeHead(status).end(JSON.stringify(body));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const outcome = await withNode(url, (rpc) => {
      jest.spyOn(rpc, 'pause').mockResolvedValue();
      return read(rpc);
    }).catch((error) => error);
    server.close();
    return { widths, outcome };
  }
  const logs = (rpc: Rpc) => logsBetween(rpc, { address: zeroAddress }, 1, 1000);

  it.each([200, 429])(
    'is asked the same again after a rate limit under HTTP %i',
    async (status) => {
      const answer = (_, nth): Answer => (nth < 3 ? [status, overRate] : [200, { result: [nth] }]);
      expect(await ask(answer, logs)).toEqual({ widths: [500, 500, 500, 500], outcome: [3, 4] });
    },
  );

  it('is left alone when the limit lasts, with the cause named', async () => {
    const { widths, outcome } = await ask(() => [200, overRate], logs);
    expect(widths).toEqual([500, 500, 500, 500, 500]);
    expect(outcome.message).toContain("over the provider's rate limit");
  });

  it('is asked for less when its answer would be too large', async () => {
    const answer = (width, nth): Answer =>
      width > 250 ? [500, tooLarge] : [200, { result: [nth] }];
    expect((await ask(answer, logs)).outcome).toEqual([2, 3, 4, 5]);
  });

  it("does not pass a contract's words off as its own", async () => {
    const error = { code: 3, message: 'execution reverted: over rate limit' };
    const call = { to: zeroAddress, data: '0x', gas: 1 } as const;
    const { outcome } = await ask(
      () => [200, { error }],
      (rpc) => rpc.simulate(zeroAddress, call),
    );
    expect(outcome).toEqual({ ok: false, reason: error.message });
  });
});
