// The remote services, as local servers that answer at once, so that what is timed is our own work.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

interface ProvidersModule {
  CLAIM: string;
  startProviders: () => Promise<{ settings: Record<string, string>; close(): void }>;
}
interface GithubModule {
  urlOf: (id: number) => string;
  attemptOf: (id: number, conclusions: Record<string, string>) => { run: object; jobs: object };
}

/** The tests' own stand-ins, which are never built. */
async function fromTests<Module>(name: string): Promise<Module> {
  const file = new URL(`../../../test/checks/support/${name}.ts`, import.meta.url);
  return (await runnerImport<Module>(fileURLToPath(file))).module;
}

const { CLAIM, startProviders } = await fromTests<ProvidersModule>('providers');
const { urlOf, attemptOf } = await fromTests<GithubModule>('github');
const providers = await startProviders();

// It is GitHub for one run, and takes any webhook.
const { run, jobs } = attemptOf(1, { test: 'success' });
const server = createServer((request, response) => {
  request.resume();
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(request.url?.includes('/jobs') ? jobs : run));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

export { CLAIM };
export const RUN_URL = urlOf(1);
export const HOOK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

export const STAND_IN_SETTINGS = Object.fromEntries(
  Object.entries({
    ...providers.settings,
    GITHUB_API_URL: HOOK_URL,
    GITHUB_TOKEN: '',
    ALLOW_PRIVATE_URLS: 'true',
  }).map(([name, value]) => [`COUNTERFOIL_${name}`, value]),
);

export function stopStandIns(): void {
  providers.close();
  server.closeAllConnections();
  server.close();
}
