#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { endWithNpmShell } from './npm-shell.js';
import { plain } from './output.js';

const BROKEN_PIPE = 141;
const LAST_RESORT_MS = 2000;

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }] as const;

/**
 * A host runs these for every prompt and tool call, and loading commander would take longer than they
 * do. Whatever this cannot read, such as `--help` or a mistake, is left to commander.
 */
function everyTurn(): (() => Promise<void>) | undefined {
  const [command, action] = process.argv.slice(2);
  try {
    if (command === 'guard') {
      const { values } = parseArgs({
        args: process.argv.slice(3),
        options: { json: flag, tool: text },
      });
      return async () => (await import('./harness/guard.js')).decide(values);
    }
    if (command === 'learn' && (action === 'inject' || action === 'hook')) {
      const options = { json: flag, job: text, check: text, model: text, family: text };
      const { values } = parseArgs({ args: process.argv.slice(4), options });
      return async () => (await import('./harness/turn.js'))[action](values);
    }
  } catch {
    // Commander will say what is wrong.
  }
  return undefined;
}

async function anyCommand(): Promise<void> {
  // A reader that has had enough, such as `head`, ends the command as it would any other.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit(BROKEN_PIPE);
  });
  endWithNpmShell();
  await (await import('./program.js')).buildProgram().parseAsync();
}

/** The errors that one line explains, each with its exit code. */
function exitCodeOf(error: Error): number | undefined {
  if (error.name === 'HarnessError' && 'exitCode' in error) return Number(error.exitCode);
  if (error.name === 'UsageError') return 2;
  const isRefusedFile = 'syscall' in error && 'path' in error;
  return isRefusedFile || ['CommandError', 'StartupError'].includes(error.name) ? 1 : undefined;
}

function report(error: unknown): number {
  if (error instanceof Error && error.name === 'CommanderError' && 'exitCode' in error)
    return error.exitCode === 0 ? 0 : 2;
  const exitCode = error instanceof Error ? exitCodeOf(error) : undefined;
  if (!(error instanceof Error) || exitCode === undefined) {
    console.error(error);
    return 1;
  }
  if (process.argv.includes('--json'))
    console.log(JSON.stringify({ ok: false, error: error.message }));
  else console.error(`counterfoil: ${plain(error.message)}`);
  return exitCode;
}

try {
  await (everyTurn() ?? anyCommand)();
} catch (error) {
  process.exitCode = report(error);
  // A failed start closes what it opened, except that Nest runs no shutdown hook for a module
  // whose neighbour failed. This timer fires only if something is still open.
  setTimeout(() => process.exit(), LAST_RESORT_MS).unref();
}
