import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import type { DataSource } from 'typeorm';
import type { Address, Hex } from 'viem';
import { encodeFunctionData, hashMessage } from 'viem/utils';
import type { Checkpoint } from '#proof';
import { usdcAbi } from './abi.js';
import { anchorCall, newestAnchor } from './anchor.js';
import { ChainRejectedError } from './errors.js';
import { Escrow } from './escrow/escrow.js';
import { isSignedBy, unwrapped } from './escrow/signature.js';
import { LogFollower } from './log-follower.js';
import { CHAIN_ID, type Network, USDC_ADDRESS } from './network.js';
import type { ChainNode } from './node/start-node.js';
import { Registries } from './registries.js';
import type { Rpc } from './rpc.js';
import type { Pace } from './sender/pace.js';
import { Reorgs } from './sender/reorgs.js';
import type { Sender } from './sender/sender.js';
import { Setbacks } from './setbacks.js';

export interface ChainInfo {
  network: Network;
  chainId: number;
  /** Only for the chain that we run. */
  rpcUrl?: string;
  escrow: Address;
  operator: Address;
  relayer: Address;
}

interface Parts {
  network: Network;
  escrowAddress: Address;
  node: ChainNode;
  rpc: Rpc;
  pace: Pace;
  operator: Sender;
  relayer: Sender;
  /** The block that the escrow was deployed in. Nothing before it concerns this ledger. */
  firstBlock: number;
  linksWork: boolean;
  dataSource: DataSource;
  logger: Logger;
}

const FAUCET_GAS = 150_000;

/**
 * Everything Counterfoil does on chain. Each write resolves once it is confirmed, happens once
 * however often it is called, and throws `ChainUnavailableError` while its outcome is unknown.
 */
export class Chain {
  readonly escrow: Escrow;
  readonly registries: Registries;
  readonly reorgs: Reorgs;
  readonly logs: LogFollower;
  readonly setbacks: Setbacks;

  constructor(private readonly parts: Parts) {
    const { escrowAddress, operator, relayer, rpc, pace, firstBlock, dataSource, logger } = parts;
    this.escrow = new Escrow(escrowAddress, operator, rpc, pace);
    this.registries = new Registries(operator, relayer, rpc, parts.linksWork);
    this.reorgs = new Reorgs([operator, relayer], rpc, dataSource, pace);
    this.logs = new LogFollower(rpc, dataSource, pace, firstBlock);
    this.setbacks = new Setbacks(dataSource, logger);
  }

  get info(): ChainInfo {
    const { network, node, escrowAddress, operator, relayer } = this.parts;
    return {
      network,
      chainId: CHAIN_ID,
      ...(node.localUrl !== undefined && { rpcUrl: node.localUrl }),
      escrow: escrowAddress,
      operator: operator.address,
      relayer: relayer.address,
    };
  }

  /** The Unix time, in seconds, that the next block would carry, or on Base the latest. */
  async now(): Promise<number> {
    return (await this.parts.rpc.nextBlock()).timestamp;
  }

  /** Each key's gas money, in wei, and how many of its transactions await confirmation. */
  async wallets() {
    const { operator, relayer } = this.parts;
    return { operator: await operator.status(), relayer: await relayer.status() };
  }

  /** Whether a wallet, with or without code, signed this text by EIP-191. */
  hasSigned(wallet: Address, message: string, signature: Hex): Promise<boolean> {
    return isSignedBy(this.parts.rpc, wallet, hashMessage(message), unwrapped(signature));
  }

  /** Publishes a checkpoint, once for each key. The chain refuses one that is behind an earlier one. */
  async anchor(key: string, checkpoint: Checkpoint): Promise<{ txHash: Hex; blockNumber: number }> {
    const { operator, escrowAddress } = this.parts;
    const receipt = await operator.sendOrThrow({
      intent: `anchor ${key}`,
      call: anchorCall(escrowAddress, checkpoint),
    });
    return { txHash: receipt.transactionHash, blockNumber: Number(receipt.blockNumber) };
  }

  newestAnchor(origin: string): Promise<Checkpoint | undefined> {
    const { rpc, escrowAddress, operator } = this.parts;
    return newestAnchor(rpc, { contract: escrowAddress, keeper: operator.address }, origin);
  }

  /** Mints play USDC, once for each key. */
  async faucet(
    address: Address,
    amount: bigint,
    key: string = randomUUID(),
  ): Promise<{ txHash: Hex }> {
    const { network, operator } = this.parts;
    if (network !== 'local') throw new ChainRejectedError('Only the local chain has a faucet.');
    const data = encodeFunctionData({
      abi: usdcAbi,
      functionName: 'mint',
      args: [address, amount],
    });
    const call = { to: USDC_ADDRESS, data, gas: FAUCET_GAS };
    const receipt = await operator.sendOrThrow({ intent: `faucet ${key}`, call });
    return { txHash: receipt.transactionHash };
  }

  /** Rejects every waiting call. Their transactions are stored, and a later call picks them up. */
  async close(): Promise<void> {
    const { rpc, operator, relayer } = this.parts;
    rpc.close();
    await Promise.all([operator.idle(), relayer.idle()]);
  }
}
