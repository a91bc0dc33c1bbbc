import { type Command, Option } from 'commander';
import type * as Commands from '../check/commands.js';
import type { AddCommand } from '../output.js';

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

const sourceType = () =>
  new Option('--source-type <type>', "default: by the file's extension").choices([
    'text',
    'html',
    'pdf',
  ]);

export function checkCommands(command: AddCommand): void {
  const check = command(
    'check',
    'check a claim here, with no server; exits 0 SUPPORTED, 1 CONTRADICTED, 3 NOT_CHECKED',
  )
    .usage('<run-url> [options] | <command> [options]')
    .addOption(
      new Option('--format <format>', 'how to print the card')
        .choices(['terminal', 'markdown', 'json'])
        .default('terminal'),
    )
    .option('--record', 'have a server run the check and give a receipt')
    .option('--url <url>', 'the server for --record (default: COUNTERFOIL_URL, or this machine)')
    .configureHelp({ showGlobalOptions: true });

  const method = (name: keyof typeof Commands, sub: Command) =>
    sub.action(async () => {
      const commands = await import('#bundled/check/commands');
      await commands[name](sub.args[0], sub.optsWithGlobals());
    });

  method(
    'ciRun',
    check
      .command('ci-run', { isDefault: true })
      .description('check claims about a GitHub Actions run or, with none, the run itself')
      .argument('<run-url>', 'https://github.com/OWNER/REPO/actions/runs/ID')
      .option('--claims <text>', 'the claims, as plain text or Markdown')
      .option('--claims-file <file>', 'a file that holds them; - for standard input'),
  );
  method(
    'arithmetic',
    check
      .command('arithmetic')
      .description('check the calculations in a text')
      .argument('[text]', 'the claims, as plain text or Markdown')
      .option('--claims-file <file>', 'a file that holds them; - for standard input'),
  );
  method(
    'quote',
    check
      .command('quote')
      .description('check that a quote is in a text, HTML or PDF file')
      .argument('[quote]', 'the quote')
      .option('--quote-file <file>', 'a file that holds it; - for standard input')
      .requiredOption('--source <file>', 'the file that is quoted')
      .addOption(sourceType())
      .option('--page <number>', 'the page that the quote must be on')
      .addOption(new Option('--number <decimal>', 'a number that it must state').conflicts('date'))
      .option('--unit <unit>', 'the unit of that number')
      .option('--date <yyyy-mm-dd>', 'a date that it must state')
      .option('--echo <text>', 'template text that it must go beyond; repeatable', repeated),
  );
  method(
    'jsonSchema',
    check
      .command('json-schema')
      .description('check a JSON file against a schema')
      .argument('<file>', 'the JSON; - for standard input')
      .requiredOption('--schema <file>', 'a JSON Schema, of draft 2020-12 or 07'),
  );
  method(
    'sha256',
    check
      .command('sha256')
      .description("check a file's SHA-256 digest")
      .argument('<file>', 'the file; - for standard input')
      .requiredOption('--digest <hex>', 'the digest that it should have'),
  );

  const onClaim = (name: string, description: string) =>
    check
      .command(name)
      .description(description)
      .argument('[claim]', 'one claim, of up to 1,500 characters')
      .option('--claims-file <file>', 'a file that holds it; - for standard input');
  method('quorum', onClaim('quorum', 'ask two families of models whether a claim is true'));
  method(
    'evidence',
    onClaim('evidence', 'search for evidence, and give a truth score and a confidence')
      .option('--deep', 'add the deep research lane')
      .option('--sources <list>', 'web, documents or web,documents (default: web)', (list) =>
        list.toLowerCase().match(/[^\s,]+/g),
      ),
  );
  method(
    'citation',
    onClaim('citation', 'ask a model whether a text, HTML or PDF file states a claim')
      .requiredOption('--source <file>', 'the file that is cited')
      .addOption(sourceType()),
  );
}
