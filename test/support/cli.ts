import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const BIN = resolve(__dirname, '../../dist/apps/cli/src/main.js');

/** No test may open the real store in the home folder. */
const HOME = join(tmpdir(), `counterfoil-home-${process.pid}`);

export type Settings = Record<string, string | undefined>;

/** Starts the built command line, with these COUNTERFOIL_ settings and none from the outside. */
export function spawnCli(args: string[], settings: Settings = {}) {
  const inherited = Object.entries(process.env).filter(
    // No test reaches a public host, and reading extra certificates slows every start.
    ([name]) => !name.startsWith('COUNTERFOIL_') && name !== 'NODE_EXTRA_CA_CERTS',
  );
  const given = Object.entries({ HOME, ...settings }).map(([name, value]) => [
    `COUNTERFOIL_${name}`,
    value,
  ]);
  const child = spawn(process.execPath, [BIN, ...args], {
    env: Object.fromEntries([...inherited, ...given]),
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

export function runCli(args: string[], settings?: Settings, input?: string) {
  const { child, ended } = spawnCli(args, settings);
  child.stdin.end(input);
  return ended;
}

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
