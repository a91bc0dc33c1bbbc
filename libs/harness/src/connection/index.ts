import type { Counterfoil, TransportOptions } from '#sdk';
import { EXIT, HarnessError, type Store } from '../store/index.js';

/** The server on which this store's agent is registered. Its key is sent to no other. */
export interface Connection {
  url: string;
  verifierKey: string;
  agentId: string;
  apiKey: string;
}

const FILE = 'agent.json';
const FIELDS = ['url', 'verifierKey', 'agentId', 'apiKey'] as const;

export function readConnection(store: Store): Connection | undefined {
  const kept = store.readJson(FILE) as Partial<Connection> | null | undefined;
  if (kept === undefined) return undefined;
  const missing = FIELDS.find((field) => typeof kept?.[field] !== 'string');
  if (missing) throw new HarnessError(`${store.path(FILE)} is damaged: it has no ${missing}`);
  return kept as Connection;
}

export function demandConnection(store: Store): Connection {
  const connection = readConnection(store);
  if (connection) return connection;
  throw new HarnessError(
    'this store has no server: run counterfoil init --pai first',
    EXIT.notChecked,
  );
}

/** Gives `work` a verifying client, which is loaded only now, and words its errors as ours. */
export async function withServer<Result>(
  server: Pick<Connection, 'url' | 'verifierKey'> & Partial<Connection> & Partial<TransportOptions>,
  work: (client: Counterfoil) => Promise<Result>,
): Promise<Result> {
  const sdk = await import('#sdk');
  try {
    return await work(new sdk.Counterfoil({ backoffMs: 20, ...server }));
  } catch (error) {
    if (!(error instanceof sdk.CounterfoilError)) throw error;
    throw new HarnessError(error.message, error instanceof sdk.InputError ? EXIT.usage : undefined);
  }
}

/** One agent to a store: `register` runs only if there is none, and never twice at once. */
export function connectOnce(
  store: Store,
  register: () => Promise<Connection>,
): Promise<{ connection: Connection; isNew: boolean }> {
  return store.locked(FILE, async () => {
    const kept = readConnection(store);
    if (kept) return { connection: kept, isNew: false };
    const connection = await register();
    store.replace(FILE, `${JSON.stringify(connection, null, 2)}\n`);
    return { connection, isNew: true };
  });
}
