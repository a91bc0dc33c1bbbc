#!/usr/bin/env node
import { CommanderError } from 'commander';
import { plain } from './output.js';
import { buildProgram } from './program.js';

/** The errors that one line explains, each with its exit code. */
function exitCodeOf(error: Error): number | undefined {
  if (error.name === 'HarnessError' && 'exitCode' in error) return Number(error.exitCode);
  if (error.name === 'UsageError') return 2;
  const isRefusedFile = 'syscall' in error && 'path' in error;
  return isRefusedFile || ['CommandError', 'StartupError'].includes(error.name) ? 1 : undefined;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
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
  await (await buildProgram(process.argv[2])).parseAsync();
} catch (error) {
  // A start that failed half-way may have left timers running.
  process.exit(report(error));
}
