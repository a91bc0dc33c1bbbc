import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { Bundle, type BundleEntry } from '#concepts';
import { UsageError } from '../output.js';

/** A bundle on disk, and the concepts of it that were asked for. */
export interface Folder {
  root: string;
  bundle: Bundle;
  paths: string[];
}

function reading<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${(error as Error).message}`);
  }
}

/** A symbolic link could lead out of the bundle, and a hidden file is no part of it: neither is listed. */
function list(root: string, prefix = '', found = new Map<string, BundleEntry>()) {
  const folder = join(root, prefix);
  for (const entry of reading(folder, () => readdirSync(folder, { withFileTypes: true }))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const file = join(folder, entry.name);
    if (entry.isDirectory()) list(root, `${prefix}${entry.name}/`, found);
    if (!entry.isFile()) continue;
    found.set(prefix + entry.name, {
      size: reading(file, () => statSync(file).size),
      read: () => reading(file, () => readFileSync(file)),
    });
  }
  return found;
}

export function openFolder(root: string, wanted: string[]): Folder {
  // A guess at the root would miss sources, and so take back stamps that are good.
  if (!reading(root, () => statSync(root).isDirectory())) {
    throw new UsageError(`name the bundle's root folder first, and then ${root}`);
  }
  const bundle = new Bundle(list(root));
  const all = bundle.conceptPaths();
  if (all.length === 0) throw new UsageError(`${root} holds no concept (a .md file)`);

  const chosen = wanted.flatMap((name) => {
    // From the root of the bundle, or else as the shell completed it.
    const place = existsSync(resolve(root, name)) ? resolve(root, name) : name;
    const path = relative(root, place).replaceAll(sep, '/');
    const matches = all.filter((each) => !path || each === path || each.startsWith(`${path}/`));
    // A pattern such as `metrics/*.md` takes in the folder's index too.
    if (matches.length > 0 || bundle.has(path)) return matches;
    throw new UsageError(`${name} is no concept of the bundle in ${root}`);
  });
  if (wanted.length > 0 && chosen.length === 0) {
    throw new UsageError(
      `${wanted.join(', ')}: a concept is a .md file, but not index.md or log.md`,
    );
  }
  return { root, bundle, paths: wanted.length > 0 ? [...new Set(chosen)].sort() : all };
}

/** Replaces a file whole or not at all. If it cannot, it says why. */
export function replaceFile(
  { root, bundle }: Folder,
  path: string,
  text: string,
): string | undefined {
  const file = join(root, path);
  const draft = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    if (!existsSync(file) || !readFileSync(file).equals(bundle.bytes(path))) {
      return 'It was edited meanwhile, and is left as it is.';
    }
    writeFileSync(draft, text, { flush: true, mode: 0o600 });
    chmodSync(draft, statSync(file).mode);
    renameSync(draft, file);
    return undefined;
  } catch (error) {
    rmSync(draft, { force: true });
    return `It cannot be written: ${(error as Error).message}`;
  }
}
