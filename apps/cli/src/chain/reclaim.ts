import {
  BaseError,
  createWalletClient,
  encodeFunctionData,
  http,
  isAddressEqual,
  parseEventLogs,
  publicActions,
  type Hex,
} from 'viem';
import { privateKeyToAccount } from 'viem/accounts';
import { z } from 'zod';
import { escrowAbi, openHolds, vaultAddress, type Rpc } from '#chain';
import { chainKey } from '#platform';
import { bytes32, escrowPlace } from '#schemas';
import type { ChainOptions } from '../commands/chain.js';
import { readText } from '../input.js';
import { CommandError, print, UsageError } from '../output.js';
import { onChain, rpcUrlOf } from './node.js';

const place = escrowPlace.extend({ holdId: bytes32.optional() });
type Place = z.infer<typeof place>;

// A purchase or a 402 has the terms under "escrow", and the order's receipt has them in its leaf.
const holder = z.union([
  z.object({ escrow: place }).transform(({ escrow }) => escrow),
  z
    .object({ leaf: z.string() })
    .transform(({ leaf }): unknown => JSON.parse(leaf))
    .pipe(z.object({ facts: place }))
    .transform(({ facts }) => facts),
]);
const saved = z.union([holder, z.object({ data: holder }).transform(({ data }) => data)]);

function placeIn(text: string): Place {
  try {
    return saved.parse(JSON.parse(text));
  } catch {
    throw new UsageError(
      "the file holds no escrow terms: give a purchase, its order's receipt, or a 402, as JSON",
    );
  }
}

/** The calls that would bring money back now. With none, it throws why. */
async function callsFor(rpc: Rpc, { escrow, terms, holdId }: Place, isPayer: boolean) {
  const vault = vaultAddress(escrow, terms);
  const holds = await openHolds(rpc, { escrow, terms, holdId });
  const { timestamp: now } = await rpc.nextBlock();
  const isOwed = (await rpc.read(escrow, escrowAbi, 'owed', [vault, terms.payer])) > 0n;
  const hasStrays = (await rpc.read(escrow, escrowAbi, 'unreserved', [vault])) > 0n;
  const abi = escrowAbi;
  const calls = holds
    .filter(({ deadline }) => now >= deadline)
    .map(({ id }) => encodeFunctionData({ abi, functionName: 'reclaim', args: [terms, id] }));
  if (isOwed)
    calls.push(encodeFunctionData({ abi, functionName: 'claim', args: [terms, terms.payer] }));
  if (hasStrays && isPayer)
    calls.push(encodeFunctionData({ abi, functionName: 'sweep', args: [terms] }));
  if (calls.length > 0) return calls;
  if (holds.length > 0) {
    const soonest = new Date(1000 * Math.min(...holds.map(({ deadline }) => deadline)));
    throw new CommandError(`the payment is held until ${soonest.toISOString()}`);
  }
  if (hasStrays) throw new CommandError(`only the key of ${terms.payer} can sweep this vault`);
  throw new CommandError('the vault holds nothing to take back');
}

// A fixed limit: an estimate could leave the payout too little, and the escrow would defer it.
const GAS = 400_000n;

export async function reclaim(file: string, options: ChainOptions): Promise<void> {
  const { data: key } = chainKey.safeParse(process.env.COUNTERFOIL_WALLET_KEY?.trim());
  if (!key)
    throw new UsageError(
      'set COUNTERFOIL_WALLET_KEY to a private key with gas money: 0x and 64 hex digits',
    );
  const [account, rpcUrl, place] = [
    privateKeyToAccount(key),
    await rpcUrlOf(options),
    placeIn(await readText(file)),
  ];
  const { escrow, terms } = place;
  const client = createWalletClient({
    account,
    pollingInterval: 1000,
    transport: http(rpcUrl),
  }).extend(publicActions);

  const transactions: Hex[] = [];
  let amount = 0n;
  await onChain(rpcUrl, async (rpc) => {
    for (const data of await callsFor(rpc, place, isAddressEqual(account.address, terms.payer))) {
      const hash = await client.sendTransaction({ to: escrow, data, gas: GAS, chain: null });
      const { transactionHash, logs } = await client.waitForTransactionReceipt({ hash });
      transactions.push(transactionHash);
      for (const { address, args } of parseEventLogs({ abi: escrowAbi, eventName: 'Paid', logs }))
        if (isAddressEqual(address, escrow)) amount += args.amount;
    }
  }).catch((error: unknown) => {
    throw error instanceof BaseError
      ? new CommandError(
          `${account.address} could not send it: ${error.details || error.shortMessage}`,
        )
      : error;
  });
  if (amount === 0n)
    throw new CommandError(
      `nothing came back in ${transactions.join(', ')}: the hold had ended, or USDC refuses the payer`,
    );
  print(options, { ok: true, amount: String(amount), payer: terms.payer, transactions }, [
    `${amount} units of USDC went back to ${terms.payer}, in ${transactions.join(', ')}.`,
  ]);
}
