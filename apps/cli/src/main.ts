#!/usr/bin/env node
// Each command's code is loaded only when it runs, so that `verify` never pays for the server's.
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { chainCommands } from './commands/chain.js';
import { checkCommands } from './commands/check.js';
import { logCommands } from './commands/log.js';
import { repidCommands } from './commands/repid.js';
import { serverCommands } from './commands/server.js';
import { modelCommands } from './commands/model.js';
import { okfCommands } from './commands/okf.js';
import { everydayCommands } from './commands/everyday.js';
import { listenCommands } from './commands/listen.js';
import { harnessCommands } from './commands/harness.js';
import { operationCommands } from './commands/operation.js';
import { plain, UsageError } from './output.js';

const { version } = createRequire(import.meta.url)('counterfoil/package.json') as {
  version: string;
};

const program = new Command('counterfoil')
  .description('Pay only for work that checked out, and prove it to a stranger offline.')
  .version(version)
  .exitOverride();

const command = (name: string, description: string) =>
  program.command(name).description(description).option('--json', 'print JSON instead of text');

for (const addGroup of [
  serverCommands,
  everydayCommands,
  listenCommands,
  checkCommands,
  modelCommands,
  okfCommands,
  logCommands,
  repidCommands,
  chainCommands,
  operationCommands,
  harnessCommands,
])
  addGroup(command);

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (
    !(error instanceof Error) ||
    !['UsageError', 'CommandError', 'StartupError'].includes(error.name)
  ) {
    console.error(error);
    return 1;
  }
  if (process.argv.includes('--json'))
    console.log(JSON.stringify({ ok: false, error: error.message }));
  else console.error(`counterfoil: ${plain(error.message)}`);
  return error instanceof UsageError ? 2 : 1;
}

try {
  await program.parseAsync();
} catch (error) {
  // A start that failed half-way may have left timers running.
  process.exit(report(error));
}
