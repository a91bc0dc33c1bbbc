import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { delimiter, isAbsolute } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Verdict } from '#schemas';
import { Journal, type Store } from '../store/index.js';
import { demandConsent, type CommandInTree } from './consents.js';
import { REPORTS_FD, withFailuresReported } from './hidden-failures.js';

export interface Run extends CommandInTree {
  id: string;
  at: string;
  verdict: Verdict;
  detail: string;
  exitCode: number | null;
  durationMs: number;
}

export const runsIn = (store: Store) => new Journal<Run>(store, 'runs.jsonl');

/** What would have an interpreter run code that the command does not name. */
const CLEARED =
  /^(?:ENV|BASH_ENV|BASH_FUNC_.*|BASHOPTS|SHELLOPTS|PS4|CDPATH|NODE_(?:OPTIONS|PATH)|PYTHON(?:PATH|HOME|STARTUP|INSPECT|USERBASE|WARNINGS)|LD_(?:PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES)$/;
/** All but the few that are known to hold no secret: a list of models has keys, and a URL a password. */
const OUR_SECRETS = /^COUNTERFOIL_(?!HOME$|URL$|LEARN_)/;

/** A shell's codes for a program that it could not start. */
const NEVER_STARTED = [126, 127];
/** And for one that SIGINT, SIGKILL or SIGTERM ended, as when memory runs out. */
const KILLED = [130, 137, 143];
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function environment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !CLEARED.test(name) && !OUR_SECRETS.test(name),
  );
  // A relative or empty entry would let the tree supply its own `sh`.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return { ...Object.fromEntries(kept), PATH: folders.join(delimiter) || '/usr/bin:/bin' };
}

type Ending = Pick<Run, 'verdict' | 'detail' | 'exitCode'>;

function endingOf(exitCode: number | null, stoppedBy: string, hidden: string): Ending {
  if (exitCode === null) return { verdict: 'NOT_CHECKED', detail: stoppedBy, exitCode };
  const detail = `it exited ${exitCode}`;
  if (NEVER_STARTED.includes(exitCode))
    return { verdict: 'NOT_CHECKED', detail: `${detail}: a program could not start`, exitCode };
  if (KILLED.includes(exitCode))
    return { verdict: 'NOT_CHECKED', detail: `${detail}: a signal ended a program`, exitCode };
  if (exitCode === 0 && hidden)
    return {
      verdict: 'NOT_CHECKED',
      detail: `${detail}, but ${hidden.trim().replaceAll('\n', ', ')}`,
      exitCode,
    };
  return { verdict: exitCode === 0 ? 'SUPPORTED' : 'CONTRADICTED', detail, exitCode };
}

async function execute({ tree, command }: CommandInTree, timeoutSeconds: number): Promise<Ending> {
  // It leads a process group, so that all it starts can be stopped. What it prints goes to standard error.
  const script = withFailuresReported(command);
  const shell = spawn('/bin/sh', ['-c', script], {
    cwd: tree,
    env: environment(),
    stdio: ['ignore', 2, 2, script === command ? 'ignore' : 'pipe'],
    detached: true,
  });
  const reports = shell.stdio[REPORTS_FD] as Readable | null;
  const hidden = reports ? text(reports) : '';
  let stoppedBy: string | undefined;
  const stop = (why?: string) => {
    stoppedBy ??= why;
    try {
      if (shell.pid !== undefined) process.kill(-shell.pid, 'SIGKILL');
    } catch {
      // The group has ended already.
    }
  };
  const interrupt = () => stop('it was interrupted');
  const timer = setTimeout(stop, timeoutSeconds * 1000, `it ran past ${timeoutSeconds} s`);
  for (const signal of INTERRUPTS) process.on(signal, interrupt);
  try {
    const [code, signal] = (await once(shell, 'exit')) as [number | null, string];
    stop();
    return endingOf(code, stoppedBy ?? `it was ended by ${signal}`, await hidden);
  } finally {
    clearTimeout(timer);
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
    stop();
  }
}

/** The only way in which the harness runs a command. Without consent it throws, and nothing runs. */
export async function runConsented(
  store: Store,
  { tree, command }: CommandInTree,
  timeoutSeconds: number,
): Promise<Run> {
  demandConsent(store, { tree, command });
  const [at, started] = [new Date().toISOString(), performance.now()];
  const ending = await execute({ tree, command }, timeoutSeconds);
  const durationMs = Math.round(performance.now() - started);
  return runsIn(store).append(() => ({
    id: randomUUID(),
    at,
    tree,
    command,
    ...ending,
    durationMs,
  }));
}
