import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { ChainUnavailableError, OverloadedError, RateLimitedError, RpcError } from '../errors.js';

export interface RpcCall {
  method: string;
  params?: unknown;
}

/** Anything that answers JSON-RPC calls. Every failure is a `ChainUnavailableError`. */
export interface RpcEndpoint {
  request(call: RpcCall): Promise<unknown>;
}

interface Reply {
  result?: unknown;
  error?: { code: number; message?: string; data?: unknown };
}

/**
 * JSON-RPC over HTTP, with no retries. Its errors never repeat the URL, which may hold an API key.
 * It uses node:http because fetch refuses anvil's port (see anvil.ts), as browsers do.
 */
export class HttpEndpoint implements RpcEndpoint {
  private readonly url: URL;
  private readonly client: typeof http | typeof https;
  private readonly agent: http.Agent;
  private closed = false;

  constructor(
    url: string,
    private readonly timeoutMs: number,
  ) {
    this.url = new URL(url);
    this.client = this.url.protocol === 'https:' ? https : http;
    // Idle sockets are dropped before a server would drop them under a new request.
    this.agent = new this.client.Agent({ keepAlive: true, maxSockets: 32, timeout: 4000 });
  }

  async request(call: RpcCall): Promise<unknown> {
    if (this.closed) throw new ChainUnavailableError("The chain's node is disconnected.");
    const { result, error } = await this.post(call);
    if (!error) return result;
    throw new RpcError(call.method, { ...error, message: this.redact(String(error.message)) });
  }

  stop(): Promise<void> {
    this.closed = true;
    this.agent.destroy();
    return Promise.resolve();
  }

  private post({ method, params = [] }: RpcCall): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const fail = (why: string, Failure = ChainUnavailableError) =>
        reject(new Failure(`The chain's node did not answer ${method} (${why}).`));
      const options = {
        method: 'POST',
        agent: this.agent,
        headers: { 'content-type': 'application/json' },
      };
      const request = this.client.request(this.url, options, (response) => {
        const status = response.statusCode ?? 0;
        void json(response)
          .catch(() => undefined)
          .then((body) => {
            const noAnswer = `HTTP ${status} with no JSON-RPC answer`;
            if (status === 429 || (isReply(body) && isRateLimit(body)))
              fail(`HTTP ${status}: over the provider's rate limit`, RateLimitedError);
            else if (status >= 500) fail(noAnswer, OverloadedError);
            else if (isReply(body)) resolve(body);
            else fail(noAnswer);
          });
      });
      const timer = setTimeout(() => {
        fail('timed out', OverloadedError);
        request.destroy();
      }, this.timeoutMs);
      request.on('close', () => clearTimeout(timer));
      request.on('error', ({ code }: NodeJS.ErrnoException) => fail(code ?? 'connection failed'));
      request.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
    });
  }

  private redact(message: string): string {
    const { href, username, password, hostname, pathname, searchParams } = this.url;
    return [href, hostname, username, password, ...pathname.split('/'), ...searchParams.values()]
      .filter((part) => part.length > 3)
      .reduce((text, part) => text.replaceAll(part, '…'), message);
  }
}

/** Base's public node also says so under HTTP 200. A contract may revert with any words at all. */
const isRateLimit = ({ error }: Reply) =>
  /^(sender is )?over rate limit|^rate limit|^too many requests/i.test(error?.message ?? '');

function isReply(body: unknown): body is Reply {
  if (typeof body !== 'object' || body === null) return false;
  return (
    'result' in body || ('error' in body && body.error !== null && typeof body.error === 'object')
  );
}
