import type { AddCommand, JsonOption } from '../output.js';

export function operationCommands(command: AddCommand): void {
  command(
    'doctor',
    'check the settings, data folder, database, queue, chain and running server; exits 0 or 1',
  )
    .option('--url <url>', 'the server; by default COUNTERFOIL_URL, or the one on this machine')
    .action(async (options: JsonOption & { url?: string }) =>
      (await import('#bundled/doctor/doctor')).doctor(options),
    );

  command(
    'worker-health',
    'exit 0 if a worker on this host has reported in the last 15 seconds, and 1 if not',
  ).action(async (options: JsonOption) =>
    (await import('#bundled/doctor/worker-health')).workerHealth(options),
  );
}
