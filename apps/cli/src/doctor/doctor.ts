import { identifyChain } from '#chain';
import { readConfig, type Config } from '#platform';
import type { Health, LogInfo } from '#schemas';
import { examine } from '../chain/doctor.js';
import { printFindings, probe, probeAll, type Finding } from '../chain/findings.js';
import { onChain, rpcUrlOf } from '../chain/node.js';
import type { JsonOption } from '../output.js';
import { Remote, setting } from '../remote.js';
import { freePort, work, writes } from './running.js';
import { certificate, dataFolder, postgres, redis, settings } from './setup.js';

type Options = JsonOption & { url?: string };

async function ofRunning(server: Remote, health: Health, config: Config): Promise<Finding[]> {
  const findings = await probeAll({
    server: () => writes(health, server.url),
    work: () => work(server),
  });
  try {
    const { chain } = await server.get<LogInfo>('/v1/log');
    const rpcUrl = await rpcUrlOf({}, server);
    return [...findings, ...(await onChain(rpcUrl, (rpc) => examine(rpc, chain, config)))];
  } catch (error) {
    return [...findings, { name: 'chain', ok: false, detail: (error as Error).message }];
  }
}

function ofStopped(config: Config): Promise<Finding[]> {
  const { rpcUrl } = config;
  return probeAll({
    port: () => freePort(config),
    chain:
      rpcUrl !== undefined &&
      (() =>
        onChain(rpcUrl, async (rpc) => `The node is on ${(await identifyChain(rpc)).network}.`)),
  });
}

/** It changes nothing: it makes no folder, key or table. */
export async function doctor(options: Options): Promise<void> {
  const headline = (ok: boolean) => (ok ? 'No fault was found.' : 'Something is WRONG.');
  const readable = await probe('settings', () => (readConfig(process.env), ''));
  if (!readable.ok) {
    printFindings(options, [readable], headline);
    return;
  }

  const config = readConfig(process.env);
  const { databaseUrl, redisUrl, tlsCert, tlsKey } = config;
  const findings = await probeAll({
    settings,
    data: () => dataFolder(config),
    tls: (tlsCert ?? tlsKey) !== undefined && (() => certificate(config)),
    database: databaseUrl !== undefined && (() => postgres(databaseUrl)),
    queue: redisUrl !== undefined && (() => redis(redisUrl)),
  });

  const server = Remote.fromEnvironment(options, { retries: 0, timeoutMs: 10_000 });
  const health = await server.get<Health>('/health').catch((error: unknown) => error as Error);
  const serverRunning = !(health instanceof Error);
  if (serverRunning) findings.push(...(await ofRunning(server, health, config)));
  else {
    const stopped = await ofStopped(config);
    const isExpected = (options.url ?? setting('URL')) !== undefined;
    // Whatever holds the port may be our own server, in trouble.
    if (isExpected || stopped.some(({ name, ok }) => name === 'port' && !ok))
      findings.push({ name: 'server', ok: false, detail: health.message });
    findings.push(...stopped);
  }
  const scope = serverRunning
    ? ''
    : ' No server answers, so the log, the workers and the escrow were not looked at.';
  printFindings(options, findings, (ok) => headline(ok) + scope, { serverRunning });
}
