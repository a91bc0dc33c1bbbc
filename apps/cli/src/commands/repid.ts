import type { Command } from 'commander';
import type { AddCommand } from '../output.js';

export function repidCommands(command: AddCommand): void {
  const repid = command('repid', 'verify an attestation, or try out a change to the policy');
  repid.configureHelp({ showGlobalOptions: true });

  repid
    .command('verify')
    .description('verify a RepID attestation offline; exits 0 if it holds and 1 if not')
    .argument('<file>', 'the note, or an attestation or passport answer; - for standard input')
    .requiredOption('--key <vkey>', "the log's verifier key, from a source that you trust")
    .option('--agent <id>', 'the agent that it must be about')
    .option('--at-least <score>', 'the score that it must reach')
    .option('--badge <format>', 'print an svg or markdown badge instead')
    .action(async (file: string, _options: unknown, self: Command) =>
      (await import('#bundled/repid/verify')).verify(file, self.optsWithGlobals()),
    );

  repid
    .command('simulate')
    .description('replay a log under a changed policy, and show whose scores would move')
    .argument('<changes...>', 'numbers of the policy, such as salePoints=30')
    .option('--url <url>', 'the server; by default the one on this machine')
    .option('--top <count>', 'how many of the largest moves to list', '20')
    .action(async (changes: string[], _options: unknown, self: Command) =>
      (await import('#bundled/repid/simulate')).simulate(changes, self.optsWithGlobals()),
    );
}
