import type { Address, Hex } from 'viem';
import type { LogInfo } from '#schemas';
import { escrowAbi, reputationAbi, usdcAbi } from '../abi.js';
import { eventsOf } from '../events.js';
import { logsBetween, topicOf } from '../logs.js';
import { REPUTATION_REGISTRY, USDC_ADDRESS } from '../network.js';
import type { Rpc } from '../rpc.js';
import { inBatches } from '../sender/lane.js';

export interface Hold {
  vault: Address;
  amount: bigint;
  txHash: Hex;
  end?: { toSeller: bigint; txHash: Hex };
}

export interface Given {
  tokenId: string;
  feedbackIndex: number;
  value: number;
  feedbackHash: Hex;
  txHash: Hex;
  revoked: boolean;
}

/** Everything that the chain says of one escrow and one relayer. */
export interface ChainBooks {
  /** By vault and hold id. */
  holds: Map<string, Hold>;
  feedback: Given[];
  vaults: { vault: Address; balance: bigint; unreserved: bigint }[];
}

export const holdKey = (vault: Address, id: Hex) => `${vault} ${id}`;

export async function readChainBooks(
  rpc: Rpc,
  { escrow, relayer }: Pick<LogInfo['chain'], 'escrow' | 'relayer'>,
): Promise<ChainBooks> {
  const first = Number(await rpc.read(escrow, escrowAbi, 'deployedBlock', []));
  const last = await rpc.head();

  const holds = new Map<string, Hold>();
  for (const event of eventsOf(
    escrow,
    escrowAbi,
    await logsBetween(rpc, { address: escrow }, first, last),
  )) {
    if (event.eventName === 'Swept') continue;
    const { eventName, args, transactionHash: txHash } = event;
    const key = holdKey(args.vault, args.id);
    const hold = holds.get(key);
    if (eventName === 'Opened') holds.set(key, { vault: args.vault, amount: args.amount, txHash });
    if (hold && eventName === 'Settled') hold.end = { toSeller: args.toSeller, txHash };
    if (hold && eventName === 'Reclaimed') hold.end = { toSeller: 0n, txHash };
  }

  const feedback = new Map<string, Given>();
  const ours = { address: REPUTATION_REGISTRY, topics: [null, null, topicOf(relayer)] };
  for (const event of eventsOf(
    REPUTATION_REGISTRY,
    reputationAbi,
    await logsBetween(rpc, ours, first, last),
  )) {
    const place = {
      tokenId: String(event.args.agentId),
      feedbackIndex: Number(event.args.feedbackIndex),
    };
    const key = JSON.stringify(place);
    const given = feedback.get(key);
    if (event.eventName === 'NewFeedback') {
      const { value, feedbackHash } = event.args;
      feedback.set(key, {
        ...place,
        value: Number(value),
        feedbackHash,
        txHash: event.transactionHash,
        revoked: false,
      });
    } else if (given) given.revoked = true;
  }

  const vaults: ChainBooks['vaults'] = [];
  await inBatches([...new Set([...holds.values()].map(({ vault }) => vault))], async (vault) => {
    const balance = await rpc.read(USDC_ADDRESS, usdcAbi, 'balanceOf', [vault]);
    vaults.push({
      vault,
      balance,
      unreserved: await rpc.read(escrow, escrowAbi, 'unreserved', [vault]),
    });
  });
  return { holds, feedback: [...feedback.values()], vaults };
}
