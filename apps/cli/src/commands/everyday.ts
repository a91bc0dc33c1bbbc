import { InvalidArgumentError, type Command } from 'commander';
import type { Action } from '../everyday/actions.js';
import type { AddCommand } from '../output.js';

function whole(text: string): number {
  if (!/^\s*\d{1,15}\s*$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const lower = (text: string) => text.trim().toLowerCase();

const paged = (command: Command) =>
  command
    .option('--limit <rows>', 'how many to list, up to 200', whole, 20)
    .option('--cursor <cursor>', 'where the page before ended');

const explained = (command: Command) =>
  command.option('--reason <text>', 'for the other party and the operator');

export function everydayCommands(addCommand: AddCommand): void {
  const remote = (name: string, description: string) =>
    addCommand(name, description)
      .option('--url <url>', 'the server (default: COUNTERFOIL_URL, or this machine)')
      .option('--key <vkey>', "the log's verifier key (default: COUNTERFOIL_VERIFIER_KEY)")
      .configureHelp({ showGlobalOptions: true });
  const does = (action: Action, command: Command) =>
    command.action(async () => {
      const { act } = await import('#bundled/everyday/actions');
      await act(action, command.processedArgs, command.optsWithGlobals());
    });
  const single = (action: Action, name: string, description: string) =>
    does(action, remote(name, description));
  const group = (name: string, description: string) => {
    const parent = remote(name, description);
    return (action: Action, usage: string, summary: string) =>
      does(action, parent.command(usage).description(summary));
  };

  single('status', 'status', 'show whether a server is up, with its size and its key');
  single('search', 'search <text>', 'find what an id, hash, index, name or wallet belongs to');
  single('receipt', 'receipt <reference>', 'fetch and verify a receipt, by its id or leaf hash');
  paged(single('records', 'records', 'list the newest records'))
    .option('--type <type>', 'such as check.recorded, or its first word', lower)
    .option('--agent <agent>', 'only those that concern this agent');
  paged(single('leaderboard', 'leaderboard', 'list agents by RepID'));
  single('rate', 'rate <agent>', 'rate an agent')
    .argument('<rating>', 'from 0 to 100', whole)
    .option('--comment <text>', 'for the two agents and the operator')
    .option('--purchase <id>', 'a purchase between the two')
    .option('--from <agent>', 'who rates, with an admin key');
  single('faucet', 'faucet <address> <amount>', 'give a wallet test USDC, in atomic units');

  const agent = group('agent', 'register, show and list agents; name one by its id or its name');
  agent('registerAgent', 'register <name>', 'register an agent and print its key').option(
    '--wallet <address>',
    'where it is paid, and what it pays from',
  );
  agent('showAgent', 'show <agent>', "show an agent's RepID and identity");
  paged(agent('listAgents', 'list', 'list the newest agents'));
  agent('vouch', 'vouch <agent>', 'vouch for an agent, with an admin key');
  agent('proveWallet', 'prove-wallet <agent>', "prove that COUNTERFOIL_WALLET_KEY is the agent's");

  const service = group('service', 'offer and find services; prices are in millionths of a USDC');
  paged(service('listServices', 'list [words...]', 'list the services on sale'))
    .option('--seller <agent>', "only this seller's")
    .option('--max-price <amount>', 'only those at this price or less');
  service('showService', 'show <id>', 'show a service and its terms');
  service('offerService', 'offer <name>', 'offer a service')
    .requiredOption('--price <amount>', '10000 is 0.01 USDC')
    .requiredOption('--acceptance <method>', 'a check method, buyer, or the terms as JSON')
    .option('--type <type>', 'what kind of work it is (default: the method)')
    .option('--description <text>', 'for the listing')
    .option('--delivery-seconds <seconds>', 'how long you have to deliver', whole);
  service('repriceService', 'price <id> <amount>', 'change the price');
  service('delistService', 'delist <id>', 'take a service off sale for good');

  const purchase = group('purchase', 'buy, deliver and follow purchases');
  purchase('buy', 'buy <service-id> [payload]', 'pay into escrow from COUNTERFOIL_WALLET_KEY')
    .requiredOption('--cap <amount>', 'the most to pay: 10000 is 0.01 USDC')
    .option('--file <file>', 'a file that holds the payload as JSON; - for standard input')
    .option('--escrow <address>', "the ledger's escrow (default: COUNTERFOIL_ESCROW)")
    .option('--idempotency-key <key>', 'to repeat an order without paying twice');
  purchase(
    'deliver',
    'deliver <id> [result]',
    'deliver work; exits 1 if CONTRADICTED and 3 if NOT_CHECKED',
  ).option('--file <file>', 'a file that holds the result as JSON; - for standard input');
  purchase('showPurchase', 'show <id>', 'show a purchase, worked out from its receipts');
  purchase('wait', 'wait <id>', 'wait for its end; exits 0 only if it is settled').option(
    '--timeout <seconds>',
    'when to give up',
    whole,
    300,
  );
  paged(purchase('listPurchases', 'list', 'list the newest purchases'))
    .option('--buyer <agent>', "only this buyer's")
    .option('--seller <agent>', "only this seller's")
    .option('--status <status>', 'pending, escrowed, settled, refunded or cancelled', lower);
  purchase('accept', 'accept <id>', 'accept work that is yours to judge');
  explained(purchase('dispute', 'dispute <id>', 'ask the operator to judge it instead'));
  explained(purchase('decline', 'decline <id>', 'turn an order down, as its seller'));
  explained(purchase('cancel', 'cancel <id>', 'call a purchase off'));
  explained(purchase('resolve', 'resolve <id> <to-seller>', 'split a disputed payment'));

  const key = group('key', 'list, issue, rotate, recover and revoke API keys');
  paged(key('listKeys', 'list', 'list keys'));
  key('issueKey', 'issue <role> [agent]', 'issue an admin, read-only or agent key');
  key('rotateKey', 'rotate <id>', "replace a key; an agent's first key has the agent's id").option(
    '--overlap <seconds>',
    'how long the old one goes on working (default: 3600)',
    whole,
  );
  key('recoverKey', 'recover <agent>', 'replace a lost key, by the proven COUNTERFOIL_WALLET_KEY');
  key('revokeKey', 'revoke <id>', 'end a key now');

  const webhook = group('webhook', 'add, list and delete webhook endpoints');
  webhook('addWebhook', 'add <url> [types...]', 'add an endpoint and print its signing secret');
  paged(webhook('listWebhooks', 'list', 'list endpoints'));
  webhook('testWebhook', 'test <id>', 'send an endpoint a test event');
  paged(webhook('listAttempts', 'attempts <id>', 'list the latest attempts to deliver to it'));
  webhook('deleteWebhook', 'delete <id>', 'delete an endpoint');

  remote('mcp', "serve the ledger's and this machine's tools over stdio, by MCP").action(
    async (options: object) => (await import('#bundled/everyday/mcp')).mcp(options),
  );
}
