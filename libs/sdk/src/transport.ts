import { v4 } from 'uuid';
import type { Page, ProblemDocument } from '#schemas';
import {
  ApiError,
  ConnectionError,
  CounterfoilError,
  InputError,
  VerificationError,
} from './errors.js';
import { LONGEST_TIMER_MS, pause } from './wait.js';

const MAX_PAUSE_SECONDS = 60;
const PAGE_ROWS = 200;

export interface TransportOptions {
  url: string;
  apiKey?: string;
  /** How often a request is sent again after a passing failure. By default, 5. */
  retries?: number;
  /** The first pause before it is, which then doubles. By default, 250. */
  backoffMs?: number;
  /** How long one attempt may take. By default, two minutes. */
  timeoutMs?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** By default a random one, which every retry of the call shares. */
  idempotencyKey?: string;
}

export interface Call extends CallOptions {
  /** With one, the request is a POST. */
  body?: object;
  query?: object;
  headers?: Record<string, string>;
}

/**
 * Gives a write its idempotency key, and tells that key to whoever catches its failure. Verifying
 * comes after recording and may fail too, so it belongs inside.
 */
export async function underOneKey<Result>(
  { idempotencyKey = v4(), signal }: CallOptions,
  write: (options: CallOptions & { idempotencyKey: string }) => Promise<Result>,
): Promise<Result> {
  if (!/^[ -~]+$/.test(idempotencyKey))
    throw new InputError('an idempotency key is printable ASCII text');
  try {
    return await write({ idempotencyKey, signal });
  } catch (error) {
    if (error instanceof CounterfoilError) error.idempotencyKey = idempotencyKey;
    throw error;
  }
}

/** A path whose variable parts stay within their segments. */
export const path = (parts: TemplateStringsArray, ...ids: unknown[]): string =>
  String.raw(parts, ...ids.map((id) => encodeURIComponent(String(id).toWellFormed())));

function withQuery(route: string, query: object = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  if (given.length === 0) return route;
  const search = new URLSearchParams(
    given.map(([name, value]): [string, string] => [
      name,
      value instanceof Date ? value.toISOString() : String(value),
    ]),
  );
  return `${route}${route.includes('?') ? '&' : '?'}${search.toString()}`;
}

/** `JSON.stringify` would send NaN as null, and the ledger would record that for good. */
const jsonOf = (body: object): string =>
  JSON.stringify(body, (key, value: unknown) => {
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
      throw new InputError(`${key}: JSON cannot hold the ${typeof value} ${String(value)}`);
    return value;
  });

/** A body as it will be sent. It is taken at once, since its caller may go on to change the original. */
export const snapshotOf = <Body extends object>(body: Body) => JSON.parse(jsonOf(body)) as Body;

function bearerOf(apiKey: string): string {
  if (/\p{Cc}/u.test(apiKey)) throw new InputError('the API key holds a control character');
  // A header is bytes, and an admin key may be any text.
  return `Bearer ${String.fromCharCode(...new TextEncoder().encode(apiKey))}`;
}

const isJson = (response: Response) => /json(;|$)/.test(response.headers.get('content-type') ?? '');

/** A failure is passing if the server names a pause, or a gateway answers in the server's place. */
function pauseAskedMs(response: Response): number | null {
  if (response.status < 429) return null;
  const asked = response.headers.get('retry-after');
  if (asked === null)
    return [502, 503, 504].includes(response.status) && !isJson(response) ? 0 : null;
  const seconds = /^\d+$/.test(asked) ? Number(asked) : (Date.parse(asked) - Date.now()) / 1000;
  return seconds <= MAX_PAUSE_SECONDS ? Math.max(0, seconds * 1000) : null;
}

export function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** HTTP to a Counterfoil server, with retries. It verifies nothing: `Counterfoil` does. */
export class Transport {
  readonly url: string;
  // Really private, so that logging a client does not log its key.
  readonly #authorization: string | undefined;
  readonly #options: Omit<TransportOptions, 'url' | 'apiKey'>;

  constructor({ url, apiKey, ...options }: TransportOptions) {
    const address = url.trim();
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
      throw new InputError(`${url} is not an http or https URL`);
    const { username, password, search, hash } = new URL(address);
    if (username || password || search || hash)
      throw new InputError("the server's URL cannot hold a login, a query or a fragment");
    this.url = address.replace(/\/+$/, '');
    this.#authorization = apiKey?.trim() ? bearerOf(apiKey.trim()) : undefined;
    this.#options = options;
  }

  /** Any answer at all, with its body unread. The time limit ends as it begins, so it may stream. */
  send(route: string, call: Call = {}): Promise<Response> {
    return this.exchange(route, call, (response) => Promise.resolve(response));
  }

  /** The same, but a refusal is thrown. */
  expect(route: string, call: Call = {}): Promise<Response> {
    return this.exchange(route, call, (response) => this.accepted(route, response));
  }

  text(route: string, call: Call = {}): Promise<string> {
    return this.exchange(route, call, async (response) =>
      (await this.accepted(route, response)).text(),
    );
  }

  async json<Answer>(route: string, call: Call = {}): Promise<Answer> {
    const answer = objectIn(await this.text(route, call));
    if (!answer || !('data' in answer) || answer.data === null)
      throw new VerificationError('answer', `${this.url}${route} is not a Counterfoil route`);
    return answer as Answer;
  }

  async data<Data>(route: string, call?: Call): Promise<Data> {
    return (await this.json<{ data: Data }>(route, call)).data;
  }

  list<Row>(route: string, query: object = {}, options: CallOptions = {}): List<Row> {
    return new List((defaults, cursor) =>
      this.json(route, { ...options, query: { ...defaults, ...query, ...cursor } }),
    );
  }

  private async accepted(route: string, response: Response): Promise<Response> {
    if (response.ok) return response;
    const problem: Partial<ProblemDocument> = objectIn(await response.text()) ?? {};
    const location = response.headers.get('location');
    const detail = location ? `a write is not redirected to ${location}` : response.statusText;
    throw new ApiError(this.url + route, response.status, { detail, ...problem });
  }

  private async exchange<Answer>(
    route: string,
    { body, query, headers, ...options }: Call,
    read: (response: Response) => Promise<Answer>,
  ): Promise<Answer> {
    // A URL would resolve such a segment away, and the request would reach another route.
    if (/\/\.{0,2}(\/|$)/.test(route.replace(/\?.*/s, '')))
      throw new InputError(`an id in ${route} is empty or only dots`);
    const url = this.url + withQuery(route, query);
    const given = {
      ...(this.#authorization && { authorization: this.#authorization }),
      ...headers,
    };
    if (!body) return this.persist(url, { method: 'GET', headers: given }, read, options.signal);
    return underOneKey(options, ({ idempotencyKey, signal }) => {
      const request: RequestInit = {
        method: 'POST',
        body: jsonOf(body),
        // A write may carry a signed payment, which is for this server alone.
        redirect: 'manual',
        headers: {
          'content-type': 'application/json',
          'idempotency-key': idempotencyKey,
          ...given,
        },
      };
      return this.persist(url, request, read, signal);
    });
  }

  private async persist<Answer>(
    url: string,
    request: RequestInit,
    read: (response: Response) => Promise<Answer>,
    signal: AbortSignal | undefined,
  ): Promise<Answer> {
    const { retries = 5, backoffMs = 250, timeoutMs = 120_000, fetch: ask = fetch } = this.#options;
    for (let attempt = 0; ; attempt++) {
      const mayRetry = attempt < retries;
      let pauseMs = backoffMs * 2 ** attempt * (0.5 + Math.random() / 2);
      const patience = new AbortController();
      const timer = setTimeout(() => patience.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS));
      try {
        const response = await ask(url, {
          ...request,
          signal: signal ? AbortSignal.any([signal, patience.signal]) : patience.signal,
        });
        const askedMs = mayRetry ? pauseAskedMs(response) : null;
        if (askedMs === null) return await read(response);
        await response.body?.cancel();
        pauseMs += askedMs;
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof CounterfoilError) throw error;
        if (patience.signal.aborted)
          throw new ConnectionError(`${this.url} did not answer within ${timeoutMs} ms`);
        const { message, code } = ((error as Error).cause ?? error) as Error & { code?: string };
        if (!mayRetry)
          throw new ConnectionError(`cannot reach ${this.url}: ${message || String(code)}`, {
            cause: error,
          });
      } finally {
        clearTimeout(timer);
      }
      await pause(Math.min(pauseMs, MAX_PAUSE_SECONDS * 1000), signal);
    }
  }
}

/** A list that is read as it is needed: `for await` gives every row, and `page()` gives one page. */
export class List<Row> implements AsyncIterable<Row> {
  constructor(private readonly read: (defaults: object, cursor?: object) => Promise<Page<Row>>) {}

  page(): Promise<Page<Row>> {
    return this.read({});
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Row> {
    const seen = new Set<string>();
    for (let place: object | undefined; ;) {
      const { data, nextCursor: cursor } = await this.read({ limit: PAGE_ROWS }, place);
      yield* data;
      if (!cursor) return;
      if (seen.has(cursor)) throw new VerificationError('answer', 'its pages go round in a circle');
      seen.add(cursor);
      place = { cursor };
    }
  }
}
