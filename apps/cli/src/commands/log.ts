import type { AuditOptions } from '../audit/audit.js';
import type { RemoteOptions } from '../operate.js';
import type { AddCommand, JsonOption } from '../output.js';
import type { VerifyOptions } from '../verify/verify.js';

const KEY = ['--key <vkey>', "the log's verifier key, from a source that you trust"] as const;

export function logCommands(command: AddCommand): void {
  command(
    'verify',
    'verify a saved receipt, or an export, offline; exits 0 if it holds and 1 if not',
  )
    .argument(
      '<file>',
      'a receipt, an API answer that holds one, or JSON Lines of them; - for standard input',
    )
    .requiredOption(...KEY)
    .option('--recheck', "also reach a check's verdict again, from the evidence in its receipt")
    .option(
      '--rpc-url <url>',
      'also check an anchored receipt against the chain, through this node',
    )
    .action(async (file: string, options: VerifyOptions) =>
      (await import('#bundled/verify/verify')).verify(file, options),
    );

  command('audit', "recompute a whole log's tree and scores; exits 0 if they hold and 1 if not")
    .argument('<url>', 'the server')
    .requiredOption(...KEY)
    .option(
      '--state <file>',
      "where the last audit's checkpoint is kept (default: in your home folder)",
    )
    .option('--rpc-url <url>', 'also hold the log to its newest anchor on chain, through this node')
    .option('--no-scores', 'check the tree only')
    .action(async (url: string, options: AuditOptions) =>
      (await import('#bundled/audit/audit')).audit(url, options),
    );

  command(
    'backup',
    'save the database and the keys to a file; stop the server first if the database is embedded',
  )
    .argument('<file>')
    .action(async (file: string, options: JsonOption) =>
      (await import('#bundled/backup')).backup(file, options),
    );

  command('restore', 'load a backup into an empty database, embedded or on a server')
    .argument('<file>')
    .action(async (file: string, options: JsonOption) =>
      (await import('#bundled/backup')).restore(file, options),
    );

  command('new-key', 'print a new signing key, for COUNTERFOIL_SIGNING_KEY')
    .argument('<origin>', "the log's name")
    .action(async (origin: string, options: JsonOption) =>
      (await import('#bundled/new-key')).newKey(origin, options),
    );

  const operate = () => import('#bundled/operate');
  const remoteCommand: AddCommand = (name, description) =>
    command(name, description).option(
      '--url <url>',
      'the server (default: COUNTERFOIL_URL, or this machine); its key is read from COUNTERFOIL_API_KEY or COUNTERFOIL_ADMIN_KEY',
    );

  remoteCommand('resume', 'let a restored server take writes again')
    .option(
      '--nothing-lost',
      'nothing was written after the backup; if that is untrue, the log forks',
    )
    .option('--as-new-log', 'accept the loss, and go on under a new name and key')
    .action(async (options: RemoteOptions) => (await operate()).resume(options));

  remoteCommand('rotate-key', 'change to a new signing key').action(
    async (options: RemoteOptions) => (await operate()).rotateKey(options),
  );

  remoteCommand('erase', 'erase content for good; proofs and scores still hold')
    .option('--receipt <id>', 'of one record, or of the purchase that it is part of')
    .option('--agent <id>', 'of every record that an agent wrote or is named in')
    .action(async (options: RemoteOptions) => (await operate()).erase(options));

  remoteCommand('rebuild', 'rebuild views from the log while the server goes on serving')
    .argument('[views...]', 'by default, all of them')
    .action(async (views: string[], options: RemoteOptions) =>
      (await operate()).rebuild(views, options),
    );

  remoteCommand('export', 'stream records, with the content that your key may read')
    .option('--format <format>', 'jsonl, which "verify" checks offline, or csv', 'jsonl')
    .option('--out <file>', 'instead of standard output')
    .option('--type <type>', 'a record type, or its first word')
    .option('--agent <id>', 'records that this agent wrote or is named in')
    .option('--from <time>', 'at or after this ISO 8601 date or time')
    .option('--to <time>', 'before it')
    .option('--start <index>', 'at or after this index')
    .option('--end <index>', 'before it')
    .action(async (options: RemoteOptions) => (await operate()).exportRecords(options));
}
