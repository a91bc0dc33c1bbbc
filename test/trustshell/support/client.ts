// The only way that tests run TrustShell's package: in a child process that `confine.mjs` holds.
import { execFile, fork } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const PACKAGE = resolve(__dirname, '../../../node_modules/@hyperdag/trustshell/dist');
const CONFINED = ['--import', pathToFileURL(resolve(__dirname, 'confine.mjs')).href];

/** Nothing is inherited, so no proxy or key of the machine's is used. */
const environmentOf = (url: string, more = {}) => ({ TRUSTSHELL_API_URL: url, ...more });

export function startSdk(url: string, environment = {}) {
  const child = fork(resolve(__dirname, 'sdk-process.mjs'), {
    env: environmentOf(url, environment),
    execArgv: CONFINED,
  });
  const waiting = new Map();
  const called = new Set<string>();
  child.on('message', ({ id, value, error }) => {
    if (error) waiting.get(id).reject(Object.assign(new Error(error.message), error));
    else waiting.get(id).resolve(value);
  });
  child.on('exit', () => waiting.forEach(({ reject }) => reject(new Error('the SDK has exited'))));

  const call = (config: object, name: string, args: unknown[]) =>
    new Promise((resolve, reject) => {
      const id = waiting.size;
      waiting.set(id, { resolve, reject });
      called.add(name);
      child.send({ id, config, name, args });
    });
  /** Stands for `new TrustShell(config)`, and for the package's functions. */
  const client = (config = {}) =>
    new Proxy(
      {},
      {
        get: (_, name: string) =>
          name === 'then' ? undefined : (...args) => call(config, name, args),
      },
    );
  return { client, called, stop: () => child.kill() };
}

export const runTrustshell = (url: string, args: string[]) =>
  new Promise<{ code; stdout: string; stderr: string }>((done) =>
    execFile(
      process.execPath,
      [...CONFINED, `${PACKAGE}/cli/index.js`, ...args],
      { env: environmentOf(url) },
      (error, stdout, stderr) => done({ code: error ? error.code : 0, stdout, stderr }),
    ),
  );

export async function connectMcp(url: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [...CONFINED, `${PACKAGE}/mcp/index.js`],
      env: environmentOf(url),
      stderr: 'ignore',
    }),
  );
  return client;
}
