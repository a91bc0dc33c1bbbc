import { demandConnection } from '#harness/connection';
import { projectCommand, recordConsent, resolveTree, runConsented } from '#harness/consent';
import { messageOf, Store } from '#harness/store';
import type { Receipt } from '#schemas';
import { print, UsageError, VERDICT_EXIT_CODES, type JsonOption } from '../output.js';
import { asNotChecked, linesOfRun } from './verdict.js';

interface TreeOptions extends JsonOption {
  repo: string;
}

async function subjectOf({ repo }: TreeOptions, command: string | undefined) {
  const tree = resolveTree(repo);
  return { tree, command: command ?? (await projectCommand(tree)) };
}

export async function trust(options: TreeOptions, command?: string): Promise<void> {
  const subject = await subjectOf(options, command);
  const record = await recordConsent(Store.fromEnvironment(), subject);
  print(options, { ...subject, record }, [
    `Recorded in ${record}`,
    'Delete that file to withdraw it.',
  ]);
}

const DOES_NOT_PROVE = [
  'That the files which the command names hold what they held when consent was given.',
  'Anything to a stranger: it ran on this machine, on its own word.',
];

interface CheckOptions extends TreeOptions {
  timeout: number;
  format?: string;
  record?: boolean;
  url?: string;
}

export async function checkCommand(options: CheckOptions, command?: string): Promise<void> {
  if (options.url !== undefined)
    throw new UsageError(
      "a command's outcome goes only to the store's own server: leave out --url",
    );
  const store = Store.fromEnvironment();
  const { run, connection } = await (async () => {
    const server = options.record ? demandConnection(store) : undefined;
    const subject = await subjectOf(options, command);
    return { connection: server, run: await runConsented(store, subject, options.timeout) };
  })().catch(asNotChecked);

  process.exitCode = VERDICT_EXIT_CODES[run.verdict];
  const lines = [...linesOfRun(run), 'Evidence: self-reported'];
  let receipt: Receipt | undefined;
  let unrecorded: string | undefined;
  if (connection) {
    try {
      const { reportRun } = await import('#harness/reporting');
      receipt = await reportRun(store, connection, run);
      lines.push(`Receipt: ${receipt.id}`);
    } catch (error) {
      unrecorded = `${messageOf(error)}. counterfoil sync will send it`;
      lines.push(`No receipt: ${unrecorded}`);
      // A pass without the receipt that was asked for is not the whole job.
      process.exitCode ||= VERDICT_EXIT_CODES.NOT_CHECKED;
    }
  }
  lines.push('It does not prove:', ...DOES_NOT_PROVE.map((line) => `  ${line}`));
  print(
    { json: options.json === true || options.format === 'json' },
    {
      method: 'command',
      ...run,
      evidenceClass: 'self-reported',
      receipt,
      unrecorded,
      doesNotProve: DOES_NOT_PROVE,
    },
    options.format === 'markdown' ? lines.map((line) => `    ${line}`) : lines,
  );
}
