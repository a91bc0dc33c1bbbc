import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, HarnessError, ifPresent, messageOf } from './errors.js';

export const OWNER_ONLY = 0o600;
/** Well inside a host's limit for a hook: some hosts run the tool when a hook overruns. */
const LOCK_WAIT_MS = 8000;

export const setting = (name: string) => process.env[`COUNTERFOIL_${name}`]?.trim() || undefined;

export function syncFolder(path: string): void {
  // Windows cannot open a directory, and needs no such flush.
  if (process.platform === 'win32') return;
  const folder = openSync(path, 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

let addon: { tryLock(fd: number, offset: 0, length: 0, exclusive: true): void } | undefined;

/** Straight from the pinned package's addon: its own loader takes a fifth of a guard's time. */
function tryLock(fd: number): boolean {
  if (!addon) {
    const require = createRequire(import.meta.url);
    const folder = dirname(require.resolve('fs-native-extensions'));
    const host = `${process.platform}-${process.arch}`;
    addon = require(join(folder, 'prebuilds', host, 'fs-native-extensions.node')) as typeof addon &
      object;
  }
  try {
    addon.tryLock(fd, 0, 0, true);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return false;
    throw error;
  }
}

/** The one folder that holds all that the harness keeps. Reading it never creates it. */
export class Store {
  constructor(readonly home: string) {
    // A relative path would follow the working folder into a repository, which could bring its own.
    if (!isAbsolute(home)) throw badInput(`COUNTERFOIL_HOME must be an absolute path, not ${home}`);
  }

  static fromEnvironment(): Store {
    return new Store(setting('HOME') ?? join(homedir(), '.counterfoil-agent'));
  }

  path(name: string): string {
    return join(this.home, name);
  }

  readBytes(name: string): Buffer | undefined {
    return ifPresent(() => readFileSync(this.path(name)));
  }

  /** A file that only the harness writes. The caller knows its shape. */
  readJson(name: string): unknown {
    const bytes = this.readBytes(name);
    try {
      return bytes && JSON.parse(bytes.toString());
    } catch {
      // The parser's message would quote the file, which may hold a key.
      throw new HarnessError(`${this.path(name)} is damaged: it is not JSON`);
    }
  }

  /** Runs `work` while no other process or caller can change the file. The kernel frees the lock if this one dies. */
  async locked<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
    const lock = this.path(`${name}.lock`);
    let fd: number;
    try {
      mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
      fd = openSync(lock, 'a', OWNER_ONLY);
    } catch (error) {
      throw new HarnessError(`cannot write to the store: ${messageOf(error)}`);
    }
    try {
      const deadline = Date.now() + LOCK_WAIT_MS;
      while (!tryLock(fd)) {
        if (Date.now() > deadline) throw new HarnessError(`another process is holding ${lock}`);
        await sleep(1 + Math.random() * 15);
      }
      return await work();
    } finally {
      closeSync(fd);
    }
  }

  /** Leaves the old bytes or the new, whenever the process dies. The caller holds the file's lock. */
  replace(name: string, data: string): void {
    const path = this.path(name);
    // One name, so that a draft left by a crash is overwritten and keeps nothing that was deleted.
    const draft = `${path}.draft`;
    writeFileSync(draft, data, { mode: OWNER_ONLY, flush: true });
    renameSync(draft, path);
    syncFolder(dirname(path));
  }

  writeJson(name: string, value: object): Promise<void> {
    return this.locked(name, () => this.replace(name, `${JSON.stringify(value, null, 2)}\n`));
  }
}
