import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { addHarnessTools } from '#harness';
import { readConnection } from '#harness/connection';
import { Store } from '#harness/store';
import { createMcpServer } from '#mcp';
import type { Counterfoil } from '#sdk';
import { VERSION } from '#version';
import { clientOf, pinnedKeyOf, setting, type RemoteOptions } from '../remote.js';

/** Never with the admin key by default: whatever this client can read, a model reads. */
function ledgerOf(options: RemoteOptions): Counterfoil {
  const apiKey = setting('API_KEY');
  const isNamed = options.url ?? setting('URL') ?? apiKey;
  const kept = isNamed ? undefined : readConnection(Store.fromEnvironment());
  if (!kept) return clientOf(options, { apiKey });
  return clientOf(options, { ...kept, verifierKey: pinnedKeyOf(options) ?? kept.verifierKey });
}

/** Serves until standard input ends. Standard output is the protocol's alone. */
export function mcp(options: RemoteOptions): void {
  const ledger = ledgerOf(options);
  serveStdio(
    () => {
      const server = createMcpServer(ledger, VERSION);
      addHarnessTools(server);
      return server;
    },
    { onerror: ({ message }) => console.error(`counterfoil: ${message}`) },
  );
}
