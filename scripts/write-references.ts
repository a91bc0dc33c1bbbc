// Writes docs/configuration.md and docs/cli.md from the code. With --check, it exits 1 if either is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Argument, Command, Option } from 'commander';
import { format, resolveConfig } from 'prettier';
import { COMMAND_VARIABLES, SERVER_VARIABLES, type Variable } from '#platform';
import { buildProgram } from '../apps/cli/src/program.js';

const REGENERATE = 'node dist/scripts/write-references.js';

const code = (text: string) => `\`${text}\``;
/** Outside code spans, a description's angle brackets and stars are text. */
const prose = (text: string) =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows]
    .map(
      (cells) =>
        `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replace(/\s+/g, ' ')).join(' | ')} |`,
    )
    .join('\n');

function meaningOf({ name, description }: Variable): string {
  if (!description) throw new Error(`${name} needs a .describe() in libs/platform/src/settings`);
  return prose(description);
}

function defaultOf({ byDefault }: Variable): string {
  const text = [byDefault ?? []]
    .flat()
    .map((each) => (typeof each === 'string' ? each : JSON.stringify(each)));
  return text.length > 0 ? code(text.join(', ')) : '';
}

const configuration = () => `# Configuration

Every setting is an environment variable. A value is trimmed, and an empty one counts as unset.

A malformed value stops the start, and so does a name that looks like a mistyped setting, such as
\`COUNTERFOIL_DB_URL\`. Any other unknown name with the prefix is logged as a warning, unless the
prefix is followed by \`TEST_\`. [\`counterfoil doctor\`](operating.md#doctor) checks them all.

## The server

${table(
  ['Variable', 'Default', 'Meaning'],
  SERVER_VARIABLES.map((each) => [code(each.name), defaultOf(each), meaningOf(each)]),
)}

## Commands that call a server

${table(
  ['Variable', 'Meaning'],
  COMMAND_VARIABLES.map((each) => [code(each.name), meaningOf(each)]),
)}
`;

function sectionsOf(command: Command): string[] {
  const help = command.createHelp();
  const options = command.options.filter(({ hidden, long }) => !hidden && long !== '--json');
  const optionRow = (option: Option) => [
    code(option.flags),
    prose(help.optionDescription(option)) + (option.mandatory ? ' (required)' : ''),
  ];
  const argumentRow = (argument: Argument) => [
    code(argument.name()),
    prose(help.argumentDescription(argument)),
  ];
  const rows = [...help.visibleArguments(command).map(argumentRow), ...options.map(optionRow)];
  const usage = help.commandUsage(command).replace(' [options]', '');
  const text = command.description();
  return [
    `${command.parent?.parent ? '###' : '##'} ${code(usage)}`,
    `${prose(text.charAt(0).toUpperCase() + text.slice(1)).replace(/\.$/, '')}.`,
    ...(rows.length > 0 ? [table(['Argument', 'Meaning'], rows)] : []),
    ...subcommandsOf(command),
  ];
}

const subcommandsOf = (command: Command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== 'help')
    .flatMap(sectionsOf);

const cli = () => `# The command line

Every command takes \`--help\`, and \`--json\` to print JSON instead of text. Exit 2 is a usage error,
and exit 1 any other failure. [Configuration](configuration.md) lists the variables that they read.

${subcommandsOf(buildProgram()).join('\n\n')}
`;

for (const [name, text] of Object.entries({ configuration: configuration(), cli: cli() })) {
  const filepath = fileURLToPath(new URL(`../../docs/${name}.md`, import.meta.url));
  const page = await format(`<!-- Written from the code by: ${REGENERATE} -->\n\n${text}`, {
    ...(await resolveConfig(filepath)),
    filepath,
  });
  if (!process.argv.includes('--check')) writeFileSync(filepath, page);
  else if (readFileSync(filepath, 'utf8') !== page) {
    console.error(`docs/${name}.md is stale. Run: ${REGENERATE}`);
    process.exitCode = 1;
  }
}
