import {
  blameDataDir,
  createLogger,
  describeStray,
  readConfig,
  strayVariables,
  type Config,
} from '#platform';
import type { Server } from '../../api/src/start-server.js';
import { print, type JsonOption } from './output.js';
import { preflight } from './preflight.js';

/** Listen before starting, so that a signal during start-up still ends in an orderly stop. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}

/** A name that is close to a setting's stops the start. Any other may be someone else's to use. */
export function readSettings(): Config {
  const config = readConfig(process.env);
  for (const stray of strayVariables(process.env))
    createLogger(config.logLevel).warn(describeStray(stray));
  return config;
}

export async function startAndAnnounce(
  config: Config,
  options: JsonOption & { workers: boolean },
): Promise<Server> {
  await preflight(config, { api: true, workers: options.workers });
  const { startServer } = await import('../../api/src/start-server.js');
  const server = await startServer(config, {
    workers: options.workers,
    showAdminKey: (adminKey) =>
      print(options, { adminKey }, [`Admin key (shown this once): ${adminKey}`]),
  }).catch(blameDataDir(config.dataDir));
  const { url, verifierKey, network } = server;
  print(options, { url, verifierKey, network }, [
    `Counterfoil is listening on ${url}`,
    `  Explorer       ${url}`,
    `  API reference  ${url}/docs`,
    `  Verifier key   ${verifierKey}`,
    `  Chain          ${network}`,
  ]);
  return server;
}

export async function serve(options: JsonOption & { workers: boolean }): Promise<void> {
  const stop = stopRequested();
  const server = await startAndAnnounce(readSettings(), options);
  await stop;
  await server.stop();
}

export async function work(options: JsonOption): Promise<void> {
  const stop = stopRequested();
  const config = readSettings();
  await preflight(config, { api: false, workers: true });
  const { startWorker } = await import('../../worker/src/start-worker.js');
  const worker = await startWorker(config).catch(blameDataDir(config.dataDir));
  print(options, { ready: true }, ['Counterfoil workers are running.']);
  await stop;
  await worker.stop();
}
