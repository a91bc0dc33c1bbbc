import pg from 'pg';
import { withTlsModeSpeltOut } from './tls.js';

export type Connection = Pick<
  pg.PoolConfig,
  | 'connectionString'
  | 'connectionTimeoutMillis'
  | 'keepAlive'
  | 'keepAliveInitialDelayMillis'
  | 'options'
  | 'stream'
  | 'user'
  | 'database'
  | 'ssl'
> & {
  /** The pool awaits it, though its own types do not say so. */
  onConnect?: (client: pg.ClientBase) => unknown;
};

const CONNECT_TIMEOUT_MS = 10_000;
/** Left to the system, either side would wait two hours for a peer that has vanished, locks and all. */
const KEEP_ALIVE_SECONDS = 10;

/** What the code takes for granted, and a server, a database or a role may have set otherwise. */
export const SESSION_RULES = [
  // Whoever has waited for a lock must see what its last holder wrote, or a cap could be passed.
  `SET default_transaction_isolation = 'read committed'`,
  // The driver reads a time in any other style as null.
  `SET DateStyle = 'ISO'`,
  `SET TimeZone = 'UTC'`,
  'SET extra_float_digits = 1',
  `SET tcp_keepalives_idle = ${KEEP_ALIVE_SECONDS}`,
  `SET tcp_keepalives_interval = ${KEEP_ALIVE_SECONDS}`,
  'SET tcp_keepalives_count = 6',
  // A receipt must outlast a crash. Every other value waits for the disk, and is kept.
  `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`,
].join('; ');

export function connectionTo(given: string): Connection {
  const url = withTlsModeSpeltOut(given);
  // Left in the URL, `options` would replace those by which the job queue finds its tables.
  const [address = '', query] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const options = parameters.get('options') ?? undefined;
  parameters.delete('options');
  return {
    connectionString: options ? `${address}?${String(parameters)}` : url,
    options,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 1000 * KEEP_ALIVE_SECONDS,
    onConnect: (client) => client.query(SESSION_RULES),
  };
}

/**
 * Whether two open connections are served by one backend, as behind a pooler in transaction mode.
 * It changes no setting, since that would pass to the pooler's other clients.
 */
export async function sharesBackends(connection: Connection): Promise<boolean> {
  const clients = [1, 2].map(() => new pg.Client(connection).on('error', () => undefined));
  try {
    await Promise.all(clients.map((client) => client.connect()));
    const backends = [];
    for (const client of [...clients, ...clients]) {
      const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
      backends.push(rows[0]?.pid);
    }
    const [first, second, firstAgain, secondAgain] = backends;
    return first === second || first !== firstAgain || second !== secondAgain;
  } finally {
    await Promise.all(clients.map((client) => client.end()));
  }
}
