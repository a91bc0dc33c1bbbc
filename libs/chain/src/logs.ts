import type { Address, Hex, LogTopic, RpcLog } from 'viem';
import { pad, toHex } from 'viem/utils';
import { OverloadedError, RpcError } from './errors.js';
import type { Rpc } from './rpc.js';

export interface LogFilter {
  address: Address;
  topics?: LogTopic[];
}

/** Within the range that most providers allow in one log query. */
export const SPAN_BLOCKS = 500;

export const topicOf = (address: Address): Hex => pad(address.toLowerCase() as Hex);

/** The logs of these blocks, both included, in order. A range that is too much for the node is halved. */
export async function logsBetween(
  rpc: Rpc,
  filter: LogFilter,
  first: number,
  last: number,
): Promise<RpcLog[]> {
  const pages: RpcLog[][] = [];
  let span = Math.min(SPAN_BLOCKS, last - first + 1);
  for (let start = first; start <= last;) {
    const range = { fromBlock: toHex(start), toBlock: toHex(Math.min(start + span - 1, last)) };
    try {
      pages.push(await rpc.request({ method: 'eth_getLogs', params: [{ ...filter, ...range }] }));
      start += span;
    } catch (error) {
      const isTooMuch = error instanceof RpcError || error instanceof OverloadedError;
      if (!isTooMuch || span === 1) throw error;
      span = Math.floor(span / 2);
    }
  }
  return pages.flat();
}
