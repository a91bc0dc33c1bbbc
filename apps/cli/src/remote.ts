import type { Written } from '#schemas';
import {
  Counterfoil,
  CounterfoilError,
  InputError,
  Transport,
  TRUST_ON_FIRST_USE,
  type ClientOptions,
  type TransportOptions,
} from '#sdk';
import { CommandError, UsageError } from './output.js';

/** Short, so that a server which is not running is reported within a second. */
const BACKOFF_MS = 20;

export interface RemoteOptions {
  url?: string;
  /** The verifier key. */
  key?: string;
  escrow?: string;
}

type Tuning = Omit<TransportOptions, 'url' | 'apiKey'>;

export const setting = (name: string) => process.env[`COUNTERFOIL_${name}`]?.trim() || undefined;

/** Throws the SDK's errors as a command's, and any other as it is. */
export function failCommand(error: unknown): never {
  if (!(error instanceof CounterfoilError)) throw error;
  const Failure = error instanceof InputError ? UsageError : CommandError;
  throw new Failure(error.message, { cause: error });
}

function built<Built>(build: () => Built): Built {
  try {
    return build();
  } catch (error) {
    return failCommand(error);
  }
}

const localUrl = () =>
  `${setting('TLS_CERT') ? 'https' : 'http'}://127.0.0.1:${setting('PORT') ?? 4020}`;

export const isOnThisMachine = (url: string) =>
  /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+\/?$/.test(url);

/** The environment's key, and its server unless `--url` names another. */
const serverOf = ({ url }: RemoteOptions): TransportOptions => ({
  url: url ?? setting('URL') ?? localUrl(),
  apiKey: setting('API_KEY') ?? setting('ADMIN_KEY'),
  backoffMs: BACKOFF_MS,
});

export const pinnedKeyOf = ({ key }: RemoteOptions) => key ?? setting('VERIFIER_KEY');

/** The verifying client. Where no key is pinned, it takes the server's own. */
export const clientOf = (options: RemoteOptions, instead?: Partial<ClientOptions>): Counterfoil =>
  built(
    () =>
      new Counterfoil({
        ...serverOf(options),
        verifierKey: pinnedKeyOf(options) ?? TRUST_ON_FIRST_USE,
        escrow: options.escrow ?? setting('ESCROW'),
        agentId: setting('API_KEY') && setting('AGENT_ID'),
        ...instead,
      }),
  );

/** A Counterfoil server's routes as they are, with a command's errors. */
export class Remote {
  readonly url: string;
  private readonly http: Transport;

  constructor(url: string, apiKey?: string, tuning?: Tuning) {
    this.http = built(() => new Transport({ url, apiKey, backoffMs: BACKOFF_MS, ...tuning }));
    this.url = this.http.url;
  }

  static fromEnvironment(options: { url?: string }, tuning?: Tuning): Remote {
    const { url, apiKey } = serverOf(options);
    return new Remote(url, apiKey, tuning);
  }

  /** Any answer at all. A server that asks for a pause gets one, and is asked again. */
  send(path: string, body?: object, headers?: Record<string, string>): Promise<Response> {
    return this.http.send(path, { body, headers }).catch(failCommand);
  }

  /** A successful answer. Any other is thrown, with the cause that the server gave. */
  expect(path: string, body?: object, headers?: Record<string, string>): Promise<Response> {
    return this.http.expect(path, { body, headers }).catch(failCommand);
  }

  get<Data>(path: string): Promise<Data> {
    return this.http.data<Data>(path).catch(failCommand);
  }

  post<Data>(path: string, body: object, headers?: Record<string, string>): Promise<Written<Data>> {
    return this.http.json<Written<Data>>(path, { body, headers }).catch(failCommand);
  }

  /** Every row of a list. */
  async *rows<Row>(path: string): AsyncGenerator<Row> {
    try {
      yield* this.http.list<Row>(path);
    } catch (error) {
      failCommand(error);
    }
  }
}
