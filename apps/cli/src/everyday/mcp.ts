import { createRequire } from 'node:module';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { addHarnessTools } from '#harness';
import { createMcpServer } from '#mcp';
import { clientOf, type RemoteOptions } from '../remote.js';

/** Serves until standard input ends. Standard output is the protocol's alone. */
export function mcp(options: RemoteOptions): void {
  const { version } = createRequire(import.meta.url)('counterfoil/package.json') as {
    version: string;
  };
  const ledger = clientOf(options);
  serveStdio(
    () => {
      const server = createMcpServer(ledger, version);
      addHarnessTools(server);
      return server;
    },
    { onerror: ({ message }) => console.error(`counterfoil: ${message}`) },
  );
}
