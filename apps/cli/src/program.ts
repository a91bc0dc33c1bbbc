import { Command } from 'commander';
import { harnessCommands } from './commands/harness.js';
import type { AddCommand } from './output.js';

/** A host runs these for every prompt and tool call, so they load no other group. */
const EVERY_TURN = ['guard', 'learn'];

const otherGroups = () =>
  Promise.all([
    import('./commands/server.js').then((group) => group.serverCommands),
    import('./commands/everyday.js').then((group) => group.everydayCommands),
    import('./commands/listen.js').then((group) => group.listenCommands),
    import('./commands/check.js').then((group) => group.checkCommands),
    import('./commands/model.js').then((group) => group.modelCommands),
    import('./commands/okf.js').then((group) => group.okfCommands),
    import('./commands/log.js').then((group) => group.logCommands),
    import('./commands/repid.js').then((group) => group.repidCommands),
    import('./commands/chain.js').then((group) => group.chainCommands),
    import('./commands/operation.js').then((group) => group.operationCommands),
  ]);

/** Every command, or at least the one that is called. Each loads its own code only when it runs. */
export async function buildProgram(called?: string): Promise<Command> {
  const program = new Command('counterfoil')
    .description('Pay only for work that checked out, and prove it to a stranger offline.')
    .exitOverride();
  const command: AddCommand = (name, description) =>
    program.command(name).description(description).option('--json', 'print JSON instead of text');

  if (!EVERY_TURN.includes(called ?? '')) {
    const [{ VERSION }, groups] = await Promise.all([import('#version'), otherGroups()]);
    program.version(VERSION);
    for (const addGroup of groups) addGroup(command);
  }
  harnessCommands(
    command,
    program.commands.find((each) => each.name() === 'check'),
  );
  return program;
}
