import { existsSync } from 'node:fs';
import { access, constants, mkdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLockFile, writeFileDurably } from './files.js';
import { messageOf, StartupError } from './startup-error.js';

const LOCK_RETRY_MS = 20;

export const secretPath = (dataDir: string, name: string) => join(dataDir, 'keys', `${name}.key`);

const unusableDataDir = (error: unknown) =>
  new StartupError(
    `Cannot write to the data folder (${messageOf(error)}). Give this user the folder and all that is in it, or set COUNTERFOIL_DATA_DIR to another.`,
  );

/** Creates the data folder, closed to other users. */
export async function prepareDataDir(dataDir: string): Promise<void> {
  try {
    await mkdir(join(dataDir, 'keys'), { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
  } catch (error) {
    throw unusableDataDir(error);
  }
}

/** For a `catch`: the folder may be open while something in it is not, as after a run as root. */
export const blameDataDir =
  (dataDir: string) =>
  (error: unknown): never => {
    const isRefusedFile = error instanceof Error && 'syscall' in error && 'path' in error;
    throw isRefusedFile && String(error.path).startsWith(join(dataDir, sep))
      ? unusableDataDir(error)
      : error;
  };

/** Reads a secret from the data folder, generating it the first time. */
export async function keepSecret(
  dataDir: string,
  name: string,
  generate: () => string,
): Promise<string> {
  const path = secretPath(dataDir, name);
  // Processes that start together on one folder must end up with the same secret.
  while (!existsSync(path)) {
    const lock = tryLockFile(join(dataDir, 'keys.lock'));
    try {
      if (!lock) await sleep(LOCK_RETRY_MS);
      else if (!existsSync(path)) await writeFileDurably(path, `${generate()}\n`);
    } finally {
      lock?.release();
    }
  }
  return (await readFile(path, 'utf8')).trim();
}
