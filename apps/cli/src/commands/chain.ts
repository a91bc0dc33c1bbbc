import type { Command } from 'commander';
import type { AddCommand, JsonOption } from '../output.js';

export interface ChainOptions extends JsonOption {
  url?: string;
  rpcUrl?: string;
}

const URL_OPTION = [
  '--url <url>',
  'the server; by default COUNTERFOIL_URL, or the one on this machine',
] as const;
const RPC_OPTION = [
  '--rpc-url <url>',
  "a node of the chain; by default COUNTERFOIL_RPC_URL, or the server's local chain",
] as const;

export function chainCommands(command: AddCommand): void {
  command(
    'verify-feedback',
    'check ERC-8004 feedback against its receipts, payment and work; exits 0 or 1',
  )
    .argument('<transaction>', 'the hash of the transaction that gave the feedback')
    .requiredOption('--key <vkey>', "the log's verifier key, from a source that you trust")
    .option(...URL_OPTION)
    .option(...RPC_OPTION)
    .action(async (txHash: string, options: ChainOptions & { key: string }) =>
      (await import('#bundled/chain/verify-feedback')).verifyFeedback(txHash, options),
    );

  command('reconcile', 'compare the ledger with the chain; exits 0 if they agree and 1 if not')
    .option(...URL_OPTION)
    .option(...RPC_OPTION)
    .action(async (options: ChainOptions) =>
      (await import('#bundled/chain/reconcile')).reconcile(options),
    );

  command(
    'reclaim',
    'take a payment back with no server; the key in COUNTERFOIL_WALLET_KEY pays the gas',
  )
    .argument(
      '<file>',
      'the saved answer to the order, its receipt, or its 402; - for standard input',
    )
    .option(RPC_OPTION[0], 'a node of the chain; by default COUNTERFOIL_RPC_URL')
    .action(async (file: string, options: ChainOptions) =>
      (await import('#bundled/chain/reclaim')).reclaim(file, options),
    );

  const chain = command('chain', 'prepare a network, and see what is wrong with one');
  const subcommand = (name: string, description: string) =>
    chain.command(name).description(description).option('--json', 'print JSON instead of text');

  subcommand(
    'deploy',
    'deploy the escrow, unless this ledger has one; settings are those of serve',
  ).action(async (_: unknown, self: Command) =>
    (await import('#bundled/chain/deploy')).deploy(self.optsWithGlobals()),
  );

  subcommand('doctor', 'check the node, contracts, gas wallets and stuck work; exits 0 or 1')
    .option(...URL_OPTION)
    .option(...RPC_OPTION)
    .action(async (_: unknown, self: Command) =>
      (await import('#bundled/chain/doctor')).doctor(self.optsWithGlobals()),
    );
}
