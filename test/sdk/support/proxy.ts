import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Asked {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body: string;
}

/** Gives the answer to send or, having used `response` itself, nothing. */
export type Conduct = (
  asked: Asked,
  forward: (changes?: Partial<Asked>) => Promise<Answer>,
  response: ServerResponse,
) => Promise<Answer | void> | Answer | void;

const honest: Conduct = (_asked, forward) => forward();
const PASSED_ON = ['authorization', 'content-type', 'idempotency-key', 'payment-signature'];

/** A server in front of the real one, which misbehaves as each test says. */
export function useProxy(upstream: () => string) {
  const proxy = { url: '', conduct: honest, asked: [] as Asked[] };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const asked = { method, url, headers, body: await text(request) };
    proxy.asked.push(asked);
    const forward = async (changes = {}) => {
      const { method, url, headers, body } = { ...asked, ...changes };
      const answer = await fetch(upstream() + url, {
        method,
        body: body || undefined,
        headers: PASSED_ON.filter((name) => headers[name]).map((name) => [name, headers[name]]),
      });
      const type = answer.headers.get('content-type');
      return {
        status: answer.status,
        headers: { 'content-type': type },
        body: await answer.text(),
      };
    };
    const answer = await proxy.conduct(asked, forward, response);
    if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(() => void Object.assign(proxy, { conduct: honest, asked: [] }));
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  return proxy;
}

/** Changes in place the JSON of each answer whose request matches, such as `POST /v1/checks`. */
export const editing =
  (route: RegExp, edit: (json) => unknown): Conduct =>
  async ({ method, url }, forward) => {
    const answer = await forward();
    if (!route.test(`${method} ${url}`)) return answer;
    const json = JSON.parse(answer.body);
    await edit(json);
    return { ...answer, body: JSON.stringify(json) };
  };
