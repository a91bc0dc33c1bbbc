import type { AddressInfo, Socket } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Chain } from '#chain';
import { GraphqlModule } from '#graphql';
import { LogKeeper } from '#ledger';
import { ApiKeys, cannotListen, createHttpApp, createLogger, Site, type Config } from '#platform';
import { TrustshellModule } from '#trustshell';
import { assembleApp } from '../../worker/src/app.module.js';
import { runWorkers } from '../../worker/src/start-worker.js';
import { Teardown } from '../../worker/src/teardown.js';
import { ExplorerModule } from './explorer/explorer.module.js';
import { McpModule } from './mcp/mcp.module.js';
import { StatusController } from './status.controller.js';

/** What only a process with an API has. */
const interfaces = [GraphqlModule, McpModule, TrustshellModule, ExplorerModule];

/** How long a stop waits for open requests before it cuts their connections. */
const DRAIN_MS = 20_000;

/** Past Node's 511, a burst of connections would be dropped, to be tried again seconds later. */
const BACKLOG = 4096;

export interface Server {
  url: string;
  verifierKey: string;
  network: string;
  keys: ApiKeys;
  stop(): Promise<void>;
}

async function listen(app: NestFastifyApplication, config: Config): Promise<number> {
  const { host, port } = config;
  const fastify = app.getHttpAdapter().getInstance();
  await fastify.listen({ host, port, backlog: BACKLOG }).catch((error: unknown) => {
    throw cannotListen(config, error);
  });
  return (fastify.server.address() as AddressInfo).port;
}

function trackSockets(app: NestFastifyApplication): Set<Socket> {
  const sockets = new Set<Socket>();
  for (const event of ['connection', 'secureConnection']) {
    app.getHttpServer().on(event, (socket: Socket) => {
      sockets.add(socket.once('close', () => sockets.delete(socket)));
    });
  }
  return sockets;
}

async function drain(app: NestFastifyApplication, sockets: Set<Socket>): Promise<void> {
  const fastify = app.getHttpAdapter().getInstance();
  // A connection that falls idle after the close began would be kept alive for over a minute.
  const sweep = setInterval(() => {
    fastify.server.closeIdleConnections();
    // Node does not count one as idle that was opened ahead of need, and has sent nothing.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }, 50);
  const cutOff = setTimeout(() => fastify.server.closeAllConnections(), DRAIN_MS);
  await fastify.close();
  clearInterval(sweep);
  clearTimeout(cutOff);
}

export interface ServerOptions {
  workers: boolean;
  /** Called with the admin key the one time that it is generated. */
  showAdminKey: (apiKey: string) => void;
}

export function startServer(
  config: Config,
  { workers, showAdminKey }: ServerOptions,
): Promise<Server> {
  const logger = createLogger(config.logLevel);
  const teardown = new Teardown(logger);
  return teardown.guard(async () => {
    const module = await assembleApp(config, logger, teardown);
    const imports = [...(module.imports ?? []), ...interfaces];
    const app = await createHttpApp(
      { ...module, imports, controllers: [StatusController] },
      config,
      logger,
    );
    teardown.add(() => app.close());
    const keys = app.get(ApiKeys);
    const adminKey = await keys.ensureAdminKey();
    // Shown at once: if a later step fails, there is no second chance.
    if (adminKey) showAdminKey(adminKey);

    if (workers) await runWorkers(app, teardown);
    const sockets = trackSockets(app);
    const port = await listen(app, config);
    teardown.add(() => drain(app, sockets));
    app.get(Site).listeningOn(port);

    const url = app.get(Site).localUrl;
    const { verifierKey } = app.get(LogKeeper);
    const { network } = app.get(Chain).info;
    logger.info({ url, network, workers }, 'ready');
    return { url, verifierKey, network, keys, stop: () => teardown.run() };
  });
}
