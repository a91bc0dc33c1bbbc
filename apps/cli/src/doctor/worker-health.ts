import { hostname } from 'node:os';
import { createLogger, Database, readConfig, readWorkerReports } from '#platform';
import { CommandError, print, type JsonOption } from '../output.js';

/** A worker has no port to ask, so its container's health check reads its report. */
export async function workerHealth(options: JsonOption): Promise<void> {
  const { databaseUrl } = readConfig(process.env);
  if (!databaseUrl)
    throw new CommandError('set COUNTERFOIL_DATABASE_URL to the database that the worker uses');
  const reports = await Database.visit(databaseUrl, createLogger('silent'), readWorkerReports);
  const report = reports.find(({ host }) => host === hostname());
  if (!report) throw new CommandError('no worker on this host has reported lately');
  if (!report.depth) throw new CommandError('the worker cannot reach its queue');
  print(options, { ok: true }, ['The worker is running.']);
}
