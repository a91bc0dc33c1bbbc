// What the sweep times: each operation through each interface that offers it, the tools and the commands.
import { graphqlClient, sdkClient, type Client, type Request } from './clients.js';
import { commandCases } from './commands.js';
import type { Ledger } from './ledger.js';
import { readsOf } from './reads.js';
import { toolCases } from './tools.js';
import { writesOf } from './writes.js';

interface Named {
  name: string;
  label?: string;
  /** What the answer must hold. */
  shows?: RegExp;
}

export interface Operation extends Named {
  request?: () => Request | Promise<Request>;
  /** For what is more than one request. */
  run?: (client: Client) => Promise<unknown>;
}

type Run = () => Promise<unknown>;

export interface Case extends Named {
  through: string;
  /** Only what it returns is timed. */
  prepare(): Run | Promise<Run>;
}

/** Any other operation that has no case fails the sweep. */
export const LEFT_OUT: Record<string, string> = {
  graphql: 'it carries the GraphQL cases',
  mcp: 'it carries the MCP cases',
  mcpStream: 'it only refuses',
  exportRecords: 'it is timed as a command',
  eraseAgent: 'it is timed as a command',
  rebuildViews: 'it is timed as a command',
  rotateLogKey: 'it would change the key that the cases have pinned',
  resumeLog: 'it needs a log that was restored',
  retryChainWork: 'it needs work that is stuck',
  linkIdentity: 'it needs a token that was minted elsewhere',
};

/** The reads come first, while the log is as it was seeded. */
export async function casesOf(ledger: Ledger): Promise<Case[]> {
  const { url, rest, routes } = ledger;
  const clients = {
    REST: rest,
    GraphQL: await graphqlClient(url),
    SDK: await sdkClient(url, ledger),
  };
  const throughEach = (operations: Operation[]) =>
    operations
      .filter(({ name }) => !LEFT_OUT[name])
      .flatMap(({ request, run, ...named }) =>
        Object.entries(clients)
          .filter(([, client]) => client.offers(named.name))
          .map(([through, client]): Case => ({
            ...named,
            through: routes.get(named.name)?.path.startsWith('/api/') ? 'TrustShell' : through,
            async prepare() {
              const prepared = await request?.();
              return () => (run ? run(client) : client.ask(named.name, prepared));
            },
          })),
      );
  return [
    ...throughEach(await readsOf(ledger)),
    ...(await toolCases(ledger)),
    ...commandCases(ledger),
    ...throughEach(await writesOf(ledger)),
  ];
}
