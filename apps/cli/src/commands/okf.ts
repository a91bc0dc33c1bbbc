import type { OkfMethod } from '#schemas';
import type { AddCommand } from '../output.js';

const BUNDLE = "the bundle's root folder";
const CONCEPTS = 'only these files or folders of it';

export function okfCommands(command: AddCommand): void {
  const okf = command('okf', 'check and stamp an Open Knowledge Format bundle').configureHelp({
    showGlobalOptions: true,
  });

  const stamping = (method: OkfMethod, question: string) => {
    const sub = okf
      .command(method)
      .description(`${question} Exits 0 SUPPORTED, 1 CONTRADICTED, 3 NOT_CHECKED`)
      .argument('<bundle>', BUNDLE)
      .argument('[concepts...]', CONCEPTS)
      .option('--dry', 'judge and report, but change no file of the bundle')
      .option('--all', 'check every claim again, changed or not')
      .option('--report <file>', 'write a Markdown report')
      .option('--url <url>', 'the server (default: COUNTERFOIL_URL, or this machine)')
      .action(async (bundle: string, concepts: string[]) => {
        const { stamp } = await import('#bundled/okf/stamp');
        await stamp(method, bundle, concepts, sub.optsWithGlobals());
      });
  };
  stamping('verify', 'Is each sentence true?');
  stamping('cite', 'Does each cited source say so?');

  const status = okf
    .command('status')
    .description('Is each stamp still about what its file says? Needs no server; exits 1 if not')
    .argument('<bundle>', BUNDLE)
    .argument('[concepts...]', CONCEPTS)
    .action(async (bundle: string, concepts: string[]) => {
      const { showStatus } = await import('#bundled/okf/status');
      showStatus(bundle, concepts, status.optsWithGlobals());
    });
}
