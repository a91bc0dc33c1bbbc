import type { AddCommand, JsonOption } from '../output.js';

export function serverCommands(command: AddCommand): void {
  command('serve', 'run the API and the workers; settings come from COUNTERFOIL_* variables')
    .option('--no-workers', 'run the API only')
    .action(async (options: JsonOption & { workers: boolean }) =>
      (await import('#bundled/serve')).serve(options),
    );

  command('worker', 'run the workers only').action(async (options: JsonOption) =>
    (await import('#bundled/serve')).work(options),
  );

  command('demo', 'serve, and play an honest sale and a false delivery through the API')
    .option('--exit', 'stop once the demo has played')
    .action(async (options: JsonOption & { exit?: boolean }) =>
      (await import('#bundled/demo/demo')).demo(options),
    );
}
