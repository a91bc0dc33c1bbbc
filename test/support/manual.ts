import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { BIN, type Settings } from './cli.js';
import { eventually } from './eventually.js';

export const ROOT = resolve(__dirname, '../..');

export const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');

export const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

/** The fenced blocks that name a language. The others are diagrams, formulas and help texts. */
export const examplesOf = (page: string) =>
  [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, language]) => language)
    .map(([, , code]) => code);

/** Fills in what the manual leaves to its reader. A blank that is not there is a mistake in the test. */
export function fill(code: string, blanks: Record<string, string>) {
  return Object.entries(blanks).reduce((text, [blank, value]) => {
    if (!text.includes(blank)) throw new Error(`"${blank}" is not in the example:\n${code}`);
    return text.replaceAll(blank, () => value);
  }, code);
}

export const variablesOf = (settings: Settings) =>
  Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`COUNTERFOIL_${name}`, value]),
  );

/** A run's address is only parsed: GitHub is asked at COUNTERFOIL_GITHUB_API_URL. */
const OUTSIDE = /https?:\/\/(?!127\.0\.0\.1:(?!4020\b)|github\.com\/)\S+/;

function local(code: string) {
  const [outside] = OUTSIDE.exec(code) ?? [];
  if (outside) throw new Error(`${outside} is no server of this test: fill it in`);
  return code;
}

const PROGRAMS = {
  counterfoil: `exec '${process.execPath}' '${BIN}' "$@"`,
  // The real one takes a second to find the same program.
  npx: 'exec "$@"',
  trustshell: `exec node --import '${ROOT}/test/trustshell/support/confine.mjs' '${ROOT}/node_modules/.bin/trustshell' "$@"`,
};

/** A reader's shell, in a project of its own that has installed Counterfoil. */
export class Reader {
  private readonly home = mkdtempSync(join(tmpdir(), 'counterfoil-docs-'));
  private readonly folder = join(this.home, 'project');
  readonly env: Settings = {
    PATH: `${join(this.folder, 'bin')}:${process.env.PATH}`,
    HOME: this.home,
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
  private readonly running = new Set<number>();

  constructor() {
    for (const [name, line] of Object.entries(PROGRAMS))
      this.write(`bin/${name}`, `#!/bin/sh\n${line}\n`);
    mkdirSync(join(this.folder, 'node_modules'));
    symlinkSync(ROOT, join(this.folder, 'node_modules/counterfoil'));
    for (const path of ['examples', 'node_modules/viem', 'node_modules/standardwebhooks'])
      symlinkSync(join(ROOT, path), join(this.folder, path));
  }

  write(name: string, data: string | Uint8Array) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), data, { mode: 0o700 });
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  /** Starts a script that ends at its first failure. */
  start(script: string, env: Settings = {}) {
    const child = spawn('bash', ['-eo', 'pipefail', '-c', local(script)], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      detached: true,
    });
    this.running.add(child.pid);
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    child.stdin.on('error', () => undefined);
    const ended = once(child, 'close').then(([code]) => {
      this.running.delete(child.pid);
      return { code, output };
    });
    return {
      child,
      ended,
      prints: (pattern: RegExp) =>
        eventually(() => {
          expect(output).toMatch(pattern);
          return pattern.exec(output);
        }, 90_000),
      stop: () => (this.end(child.pid), ended),
    };
  }

  /** All that a script which must succeed prints. */
  async run(script: string, env?: Settings, input = '') {
    const { child, ended } = this.start(script, env);
    child.stdin.end(input);
    const { code, output } = await ended;
    if (code !== 0) throw new Error(`${script}\nexited ${code}:\n${output}`);
    return output;
  }

  /** The same on a terminal, which util-linux's `script` makes, with one line typed ahead. */
  runAtTerminal(script: string, typed = '') {
    this.write('typed.sh', local(script));
    return this.run("script -qec 'sh -e typed.sh' /dev/null", {}, `${typed}\n`);
  }

  /** Runs a module. `given` is code that declares what the example takes for granted. */
  runModule(given: string, code: string) {
    this.write('example.mjs', `${given}\n${local(code)}`);
    return this.run('node example.mjs');
  }

  remove() {
    for (const group of this.running) this.end(group, 'SIGKILL');
    rmSync(this.home, { recursive: true, force: true });
  }

  private end(group: number, signal = 'SIGTERM') {
    if (this.running.has(group)) process.kill(-group, signal);
  }
}
