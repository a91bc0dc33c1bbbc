import { Command } from 'commander';
import { VERSION } from '#version';
import { chainCommands } from './commands/chain.js';
import { checkCommands } from './commands/check.js';
import { everydayCommands } from './commands/everyday.js';
import { harnessCommands } from './commands/harness.js';
import { listenCommands } from './commands/listen.js';
import { logCommands } from './commands/log.js';
import { modelCommands } from './commands/model.js';
import { okfCommands } from './commands/okf.js';
import { operationCommands } from './commands/operation.js';
import { repidCommands } from './commands/repid.js';
import { serverCommands } from './commands/server.js';
import type { AddCommand } from './output.js';

/** Every command. Each loads its own code only when it runs, so that `verify` never pays for the server's. */
export function buildProgram(): Command {
  const program = new Command('counterfoil')
    .description('Pay only for work that checked out, and prove it to a stranger offline.')
    .version(VERSION)
    .exitOverride();
  const command: AddCommand = (name, description) =>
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
  ])
    addGroup(command);
  harnessCommands(command, program);
  return program;
}
