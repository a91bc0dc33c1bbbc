import type { Address, Hex } from 'viem';
import { toEventSelector } from 'viem/utils';
import { vaultAddress, type EscrowTerms } from '#deal';
import { escrowAbi } from '../abi.js';
import { eventsOf } from '../events.js';
import { logsBetween, SPAN_BLOCKS, topicOf } from '../logs.js';
import type { Rpc } from '../rpc.js';

const OPENED = toEventSelector(
  'Opened(address,bytes32,address,address,uint256,bytes32,uint48,bool)',
);

/** A vault's open holds: the one named, or else all, searched for until its books add up. */
export async function openHolds(
  rpc: Rpc,
  { escrow, terms, holdId }: { escrow: Address; terms: EscrowTerms; holdId?: Hex },
): Promise<{ id: Hex; amount: bigint; deadline: number }[]> {
  const vault = vaultAddress(escrow, terms);
  const ifOpen = async (id: Hex) => {
    const [amount, deadline, , closedBlock] = await rpc.read(escrow, escrowAbi, 'holds', [
      vault,
      id,
    ]);
    return deadline > 0 && closedBlock === 0 ? [{ id, amount, deadline }] : [];
  };
  if (holdId) return ifOpen(holdId);

  let unexplained = await rpc.read(escrow, escrowAbi, 'reserved', [vault]);
  for (const party of new Set([terms.payer, terms.seller]))
    unexplained -= await rpc.read(escrow, escrowAbi, 'owed', [vault, party]);
  const first = Number(await rpc.read(escrow, escrowAbi, 'deployedBlock', []));
  const filter = { address: escrow, topics: [OPENED, topicOf(vault)] };
  const holds = [];
  for (let end = await rpc.head(); unexplained > 0n && end >= first; end -= SPAN_BLOCKS) {
    const logs = await logsBetween(rpc, filter, Math.max(first, end - SPAN_BLOCKS + 1), end);
    for (const event of eventsOf(escrow, escrowAbi, logs)) {
      if (event.eventName !== 'Opened') continue;
      for (const hold of await ifOpen(event.args.id)) {
        holds.push(hold);
        unexplained -= hold.amount;
      }
    }
  }
  return holds;
}
