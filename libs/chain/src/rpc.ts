import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  Abi,
  Address,
  ContractFunctionArgs,
  ContractFunctionName,
  ContractFunctionReturnType,
  EIP1193RequestFn,
  Hex,
  PublicRpcSchema,
} from 'viem';
import { decodeErrorResult, decodeFunctionResult, encodeFunctionData, toHex } from 'viem/utils';
import { anchorsAbi, escrowAbi, identityAbi } from './abi.js';
import { ChainUnavailableError, RateLimitedError, RpcError } from './errors.js';
import type { RpcCall, RpcEndpoint } from './node/json-rpc.js';

/** A call with a fixed gas limit. An estimate would go stale, and let a wallet set our bill. */
export interface Call {
  /** Absent for a deployment. */
  to?: Address;
  data: Hex;
  gas: number;
}

export type Simulation = { ok: true; output: Hex } | { ok: false; reason: string };

/** The block tag that stands for the chain as the next transaction will find it. */
export type Tip = 'pending' | 'latest';

const RATE_LIMIT_PAUSES_MS = [250, 500, 1000, 2000];

type Reading = 'view' | 'pure';

// How anvil, geth and reth word the ways in which code can fail.
const EXECUTION_FAILED =
  /revert|out ?of ?gas|opcode|EVM error|invalid jump|stack (under|over|limit)|out of bounds/i;

/** Whether the node ran a call and the call failed, which asking again will not change. */
export const failedToExecute = (error: unknown): error is RpcError =>
  error instanceof RpcError && EXECUTION_FAILED.test(error.answer.message);

/** Typed reads from a node. Once closed, every call and pause rejects. */
export class Rpc {
  private readonly closing = new AbortController();

  constructor(
    private readonly node: RpcEndpoint,
    private readonly tip: Tip = 'pending',
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Waits out a short rate limit. Every call of ours is safe to repeat. */
  readonly request = (async (call: RpcCall) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.untilClosed(() => this.node.request(call));
      } catch (error) {
        const pauseMs = RATE_LIMIT_PAUSES_MS[attempt];
        if (!(error instanceof RateLimitedError) || !pauseMs) throw error;
        // Calls that were turned away together must not come back together.
        await this.pause(pauseMs * (0.5 + Math.random()));
      }
    }
  }) as EIP1193RequestFn<PublicRpcSchema>;

  get closed(): boolean {
    return this.closing.signal.aborted;
  }

  close(): void {
    this.closing.abort();
  }

  /** Runs `work`, but stops waiting for it when the chain is closed. */
  untilClosed<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.closing;
    return new Promise((resolve, reject) => {
      const abort = () => reject(new ChainUnavailableError('The chain connection is closed.'));
      if (signal.aborted) {
        abort();
        return;
      }
      signal.addEventListener('abort', abort);
      work()
        .finally(() => signal.removeEventListener('abort', abort))
        .then(resolve, reject);
    });
  }

  pause(ms: number): Promise<void> {
    return this.untilClosed(() => sleep(ms, undefined, { signal: this.closing.signal }));
  }

  async head(): Promise<number> {
    return Number(await this.request({ method: 'eth_blockNumber' }));
  }

  async block(
    at: Hex | 'latest' | 'finalized',
  ): Promise<{ number: number; hash: Hex; timestamp: number } | undefined> {
    const block = await this.request({ method: 'eth_getBlockByNumber', params: [at, false] });
    if (!block?.hash) return undefined;
    return { number: Number(block.number), hash: block.hash, timestamp: Number(block.timestamp) };
  }

  async blockHash(number: number): Promise<Hex | undefined> {
    return (await this.block(toHex(number)))?.hash;
  }

  async balance(address: Address): Promise<bigint> {
    return BigInt(await this.request({ method: 'eth_getBalance', params: [address, 'latest'] }));
  }

  async nextBlock(): Promise<{ timestamp: number; baseFee: bigint }> {
    const block = await this.request({
      method: 'eth_getBlockByNumber',
      params: [this.tip, false],
    });
    if (!block) throw new ChainUnavailableError(`The chain's node has no ${this.tip} block.`);
    return { timestamp: Number(block.timestamp), baseFee: BigInt(block.baseFeePerGas ?? 0) };
  }

  code(address: Address): Promise<Hex> {
    return this.request({ method: 'eth_getCode', params: [address, 'latest'] });
  }

  async read<const A extends Abi, Name extends ContractFunctionName<A, Reading>>(
    to: Address,
    abi: A,
    functionName: Name,
    args: ContractFunctionArgs<A, Reading, Name>,
  ): Promise<ContractFunctionReturnType<A, Reading, Name>> {
    const call: { abi: Abi; functionName: string; args: readonly unknown[] } = {
      abi,
      functionName,
      args: args as readonly unknown[],
    };
    const params = [{ to, data: encodeFunctionData(call) }, 'latest'] as const;
    const data = await this.request({ method: 'eth_call', params: [...params] });
    if (data === '0x') throw new ChainUnavailableError(`The chain has no contract at ${to}.`);
    return decodeFunctionResult({ ...call, data }) as ContractFunctionReturnType<A, Reading, Name>;
  }

  /** Runs a call as the next block would. Only the call's own failure is a result; others throw. */
  async simulate(from: Address, { to, data, gas }: Call): Promise<Simulation> {
    try {
      const call = { from, to, data, gas: toHex(gas) };
      const output = await this.request({ method: 'eth_call', params: [call, this.tip] });
      return { ok: true, output };
    } catch (error) {
      if (!failedToExecute(error)) throw error;
      return { ok: false, reason: revertReason(error.answer) };
    }
  }
}

function revertReason({ data, message }: RpcError['answer']): string {
  try {
    const abi: Abi = [...escrowAbi, ...anchorsAbi, ...identityAbi];
    const { errorName, args } = decodeErrorResult({ abi, data: data as Hex });
    return errorName === 'Error' ? String(args?.[0]) : errorName;
  } catch {
    return message;
  }
}
