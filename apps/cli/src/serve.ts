import { createLogger, describeStray, readConfig, strayVariables, type Config } from '#platform';
import { startServer, type Server } from '../../api/src/start-server.js';
import { startWorker } from '../../worker/src/start-worker.js';
import { print, type JsonOption } from './output.js';

/** Listen before starting, so that a signal during start-up still ends in an orderly stop. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}

/** A name that is close to a setting's stops the start. Any other may be someone else's to use. */
function readSettings(): Config {
  const config = readConfig(process.env);
  for (const stray of strayVariables(process.env))
    createLogger(config.logLevel).warn(describeStray(stray));
  return config;
}

export async function startAndAnnounce(
  config: Config,
  options: JsonOption & { workers: boolean },
): Promise<Server> {
  const server = await startServer(config, {
    workers: options.workers,
    showAdminKey: (adminKey) =>
      print(options, { adminKey }, [`Admin key (shown this once): ${adminKey}`]),
  });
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
  const worker = await startWorker(readSettings());
  print(options, { ready: true }, ['Counterfoil workers are running.']);
  await stop;
  await worker.stop();
}
