import type { ListenOptions } from '../listen.js';
import type { AddCommand } from '../output.js';

export function listenCommands(command: AddCommand): void {
  command('listen', 'print each new record, verified, and optionally pass it on as a webhook')
    .option('--types <types>', 'record types or families, such as check.recorded,purchase.*')
    .option('--agent <id>', 'only the records that concern this agent')
    .option('--from <index>', 'the first log index; by default the next to be written')
    .option('--count <count>', 'exit after this many records')
    .option('--forward-to <url>', 'post each record there, signed as a webhook is')
    .option('--secret <secret>', 'the secret to sign with; by default a new one, which is printed')
    .option('--key <vkey>', "the log's verifier key; by default the server's own")
    .option('--url <url>', 'the server; by default the one on this machine')
    .action(async (options: ListenOptions) => (await import('#bundled/listen')).listen(options));
}
