import { Option } from 'commander';
import type { CompareOptions } from '../check/compare.js';
import type { EvalOptions } from '../check/eval/evaluate.js';
import type { AddCommand } from '../output.js';

export function modelCommands(command: AddCommand): void {
  command('compare', 'check two claims by their evidence here; exits 3 if it cannot compare them')
    .argument('<first>', 'a claim')
    .argument('<second>', 'another claim')
    .option('--deep', 'add the deep research lane')
    .action(async (first: string, second: string, options: CompareOptions) =>
      (await import('#bundled/check/compare')).compare([first, second], options),
    );

  command('eval', 'measure your models on labelled claims; exits 3 if a provider failed')
    .argument(
      '<file>',
      'a .csv, .tsv, .json or JSON Lines file, with a claim and a label in each row',
    )
    .addOption(
      new Option('--method <method>', 'the method to measure')
        .choices(['quorum', 'evidence'])
        .default('quorum'),
    )
    .option('--deep', 'for evidence, add the deep research lane')
    .option('--concurrency <number>', 'how many claims to check at once', '4')
    .action(async (file: string, options: EvalOptions) =>
      (await import('#bundled/check/eval/evaluate')).evaluate(file, options),
    );
}
