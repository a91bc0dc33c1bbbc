import { hash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { badInput, EXIT, HarnessError, ifPresent, type Store } from '../store/index.js';
import { confirmAtTerminal } from '../terminal/index.js';
import { explainRefusal, readCommand } from './grammar.js';

export interface CommandInTree {
  /** The folder that it runs from, with every link resolved. */
  tree: string;
  command: string;
}

interface Consent {
  tree: string;
  sha256: string;
  at: string;
}

export function resolveTree(folder: string): string {
  const tree = ifPresent(() => realpathSync.native(folder));
  if (tree === undefined || !statSync(tree).isDirectory())
    throw badInput(`${folder} is not a folder`);
  // It is shown beside the command, and must not be able to redraw that line.
  if (/[\p{Cc}\u2028-\u202e\u2066-\u2069]/u.test(tree))
    throw badInput(`the path of ${folder} holds a control character: rename it`);
  return tree;
}

export function demandGrammar(command: string): void {
  const reading = readCommand(command);
  if (!reading.ok) throw badInput(explainRefusal(reading));
}

/** Where a path leads, or would lead once made. */
const destinationOf = (path: string): string =>
  ifPresent(() => realpathSync.native(path)) ?? join(destinationOf(dirname(path)), basename(path));

/** The store's file for this consent. */
function recordOf(store: Store, { tree, command }: CommandInTree): string {
  demandGrammar(command);
  if (join(destinationOf(store.home), sep).startsWith(join(tree, sep))) {
    throw badInput(
      `the store ${store.home} is inside ${tree}, which could then consent for itself: set COUNTERFOIL_HOME to a folder outside it`,
    );
  }
  return join('trust', `${hash('sha256', JSON.stringify([tree, command]))}.json`);
}

/** Shows the command to the person at the terminal and, if they agree, records that in the file that it returns. */
export async function recordConsent(store: Store, subject: CommandInTree): Promise<string> {
  const { tree, command } = subject;
  const record = recordOf(store, subject);
  await confirmAtTerminal(
    'consent to this command',
    [
      `This command would run from ${tree}:`,
      '',
      command,
      '',
      'Consent covers these words, and whatever the files that they name hold at each run.',
    ],
    'yes',
  );
  const consent: Consent = { tree, sha256: hash('sha256', command), at: new Date().toISOString() };
  await store.writeJson(record, consent);
  return store.path(record);
}

export function hasConsent(store: Store, subject: CommandInTree): boolean {
  const consent = store.readJson(recordOf(store, subject)) as Partial<Consent> | null | undefined;
  return consent?.tree === subject.tree && consent.sha256 === hash('sha256', subject.command);
}

const forShell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

export const howToConsent = ({ tree, command }: CommandInTree) =>
  `counterfoil trust --repo ${forShell(tree)} ${forShell(command)}`;

export function demandConsent(store: Store, subject: CommandInTree): void {
  if (hasConsent(store, subject)) return;
  throw new HarnessError(
    `nobody has consented to this exact command in this tree. A person can, at a terminal: ${howToConsent(subject)}`,
    EXIT.notChecked,
  );
}
