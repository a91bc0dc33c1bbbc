import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Store } from '#harness/store';

export const BIN = resolve(__dirname, '../../../dist/apps/cli/src/main.js');

const forShell = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** An agent's machine: a home folder, a store and a tree, all in a temporary folder. */
export class Machine {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'counterfoil-agent-')));
  readonly home = join(this.root, 'store');
  readonly store = new Store(this.home);
  readonly tree = join(this.root, 'tree');
  readonly env = { PATH: process.env.PATH, HOME: this.root, COUNTERFOIL_HOME: this.home };
  private readonly clients: Client[] = [];

  constructor() {
    mkdirSync(this.tree);
  }

  start(program: string, args: string[], env = {}) {
    const child = spawn(program, args, { cwd: this.tree, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdin.on('error', () => undefined);
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  /** The arguments are split at spaces, unless they are given as a list. */
  run(args: string | string[], { input = '', env = {} } = {}) {
    const words = typeof args === 'string' ? args.split(' ') : args;
    const { child, ended } = this.start(process.execPath, [BIN, ...words], env);
    child.stdin.end(input);
    return ended;
  }

  /** What a command that must succeed prints. */
  async ok(args: string | string[], options?) {
    const { code, stdout, stderr } = await this.run(args, options);
    if (code !== 0) throw new Error(`${args} exited ${code}: ${stdout}${stderr}`);
    return stdout;
  }

  async json(args: string | string[], options?) {
    const words = typeof args === 'string' ? args.split(' ') : args;
    return JSON.parse((await this.run([...words, '--json'], options)).stdout);
  }

  /** Runs a command on a real terminal, which util-linux's `script` makes, and types a line. */
  atTerminal(args: string[], typed: string) {
    const line = [process.execPath, BIN, ...args].map(forShell).join(' ');
    const { child, ended } = this.start('script', ['-qec', line, '/dev/null']);
    child.stdin.write(`${typed}\n`);
    return ended;
  }

  async trust(command: string) {
    const { code, stdout } = await this.atTerminal(['trust', command], 'yes');
    if (code !== 0) throw new Error(stdout);
  }

  /** Writes a file in the tree, or at an absolute path. */
  write(name: string, data: string | Uint8Array) {
    const path = resolve(this.tree, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data);
    return path;
  }

  stored(name: string) {
    return readFileSync(join(this.home, name), 'utf8');
  }

  /** Every file and folder of the store. */
  contents() {
    return ['', ...readdirSync(this.home, { recursive: true })].map((name) => {
      const stats = statSync(join(this.home, name));
      return { name, mode: stats.mode & 0o777, text: stats.isFile() ? this.stored(name) : '' };
    });
  }

  /** A stock client of `counterfoil mcp`. */
  async mcp() {
    const client = new Client({ name: 'test', version: '1' });
    this.clients.push(client);
    const server = { command: process.execPath, args: [BIN, 'mcp'], env: this.env, cwd: this.tree };
    const transport = new StdioClientTransport(server);
    await client.connect(transport);
    const call = (name: string, input = {}) => client.callTool({ name, arguments: input });
    return {
      client,
      transport,
      call,
      data: async (name, input?) => (await call(name, input)).structuredContent,
    };
  }

  async remove() {
    for (const client of this.clients) await client.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** Makes machines, and removes them when the file's tests have run. */
export function useMachines() {
  const machines: Machine[] = [];
  afterAll(() => Promise.all(machines.map((machine) => machine.remove())));
  return () => machines[machines.push(new Machine()) - 1];
}
