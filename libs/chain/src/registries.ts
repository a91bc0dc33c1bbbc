import assert from 'node:assert';
import type { Address, Hex } from 'viem';
import { encodeFunctionData, size } from 'viem/utils';
import { identityAbi, reputationAbi } from './abi.js';
import { ChainRejectedError, ChainUnavailableError } from './errors.js';
import { eventsOf } from './events.js';
import { IDENTITY_REGISTRY, REPUTATION_REGISTRY } from './network.js';
import { type Call, failedToExecute, type Rpc } from './rpc.js';
import type { Sender } from './sender/sender.js';
import type { Write } from './sender/transaction-store.js';

export interface MintRequest {
  /** Calls with the same key mint once. */
  key: string;
  agentUri: string;
}

export interface FeedbackRequest {
  /** Calls with the same key give feedback once. */
  key: string;
  tokenId: bigint;
  /** A whole number. */
  value: number;
  tag1: string;
  tag2: string;
  uri: string;
  /** keccak256 of the exact bytes served at `uri`. */
  hash: Hex;
}

/** One entry of the Reputation registry, whoever gave it. */
export interface FeedbackEntry {
  client: Address;
  feedbackIndex: number;
  value: string;
  valueDecimals: number;
  tag1: string;
  tag2: string;
  revoked: boolean;
}

const CLIENTS_AT_ONCE = 25;
const BASE_GAS = 400_000;
const GAS_PER_STORED_BYTE = 800;
/** Keeps a call well inside what every node will pool, so that its nonce cannot get stuck. */
const MAX_CALL_BYTES = 8192;

const feedbackIntent = (key: string) => `feedback ${key}`;

/** ERC-8004's Identity and Reputation registries. */
export class Registries {
  constructor(
    private readonly minter: Sender,
    private readonly relayer: Sender,
    private readonly rpc: Rpc,
    /** Whether the links that we would write lead anywhere for the chain's other readers. */
    private readonly linksWork: boolean,
  ) {}

  async mint({
    key,
    agentUri,
  }: MintRequest): Promise<{ tokenId: bigint; owner: Address; txHash: Hex }> {
    const data = encodeFunctionData({
      abi: identityAbi,
      functionName: 'register',
      args: [agentUri],
    });
    const call = storingCall(IDENTITY_REGISTRY, data);
    const { logs } = await this.sendLink(this.minter, { intent: `mint ${key}`, call });
    const event = eventsOf(IDENTITY_REGISTRY, identityAbi, logs).find(
      (each) => each.eventName === 'Registered',
    );
    assert(event, 'a successful register emits Registered');
    return { tokenId: event.args.agentId, owner: event.args.owner, txHash: event.transactionHash };
  }

  /** Gives a token that the operator minted to its agent's wallet, once. */
  async handOver(o: { tokenId: bigint; to: Address }): Promise<{ owner: Address; txHash: Hex }> {
    const args = [this.minter.address, o.to, o.tokenId] as const;
    const data = encodeFunctionData({ abi: identityAbi, functionName: 'transferFrom', args });
    const call = storingCall(IDENTITY_REGISTRY, data);
    const { logs } = await this.minter.sendOrThrow({ intent: `handover ${o.tokenId}`, call });
    const event = eventsOf(IDENTITY_REGISTRY, identityAbi, logs).find(
      (each) => each.eventName === 'Transfer',
    );
    assert(event, 'a successful transferFrom emits Transfer');
    return { owner: event.args.to, txHash: event.transactionHash };
  }

  /** Null for a token that does not exist. */
  ownerOf(tokenId: bigint): Promise<Address | null> {
    return this.rpc
      .read(IDENTITY_REGISTRY, identityAbi, 'ownerOf', [tokenId])
      .catch((error: unknown) => {
        if (failedToExecute(error)) return null;
        throw error;
      });
  }

  async giveFeedback(request: FeedbackRequest): Promise<{ feedbackIndex: number; txHash: Hex }> {
    const { key, tokenId, value, tag1, tag2, uri, hash } = request;
    const args = [tokenId, BigInt(value), 0, tag1, tag2, '', uri, hash] as const;
    const data = encodeFunctionData({ abi: reputationAbi, functionName: 'giveFeedback', args });
    const call = storingCall(REPUTATION_REGISTRY, data);
    const { logs } = await this.sendLink(this.relayer, { intent: feedbackIntent(key), call });
    const [event] = eventsOf(REPUTATION_REGISTRY, reputationAbi, logs);
    assert(event, 'a successful giveFeedback emits NewFeedback');
    return { feedbackIndex: Number(event.args.feedbackIndex), txHash: event.transactionHash };
  }

  /** Those of these keys whose feedback is neither on chain nor signed and on its way. */
  async unsentFeedback(keys: string[]): Promise<string[]> {
    if (keys.length === 0) return [];
    const live = await this.relayer.liveAmong(keys.map(feedbackIntent));
    return keys.filter((key) => !live.has(feedbackIntent(key)));
  }

  async revokeFeedback(o: {
    key: string;
    tokenId: bigint;
    feedbackIndex: number;
  }): Promise<{ txHash: Hex }> {
    const args = [o.tokenId, BigInt(o.feedbackIndex)] as const;
    const data = encodeFunctionData({ abi: reputationAbi, functionName: 'revokeFeedback', args });
    const call = storingCall(REPUTATION_REGISTRY, data);
    const receipt = await this.relayer.sendOrThrow({ intent: `revoke ${o.key}`, call });
    return { txHash: receipt.transactionHash };
  }

  /** Up to `limit` entries that anyone but our relayer gave, the newest clients' first. */
  async feedbackFromOthers(tokenId: bigint, limit: number): Promise<FeedbackEntry[]> {
    const { rpc, relayer } = this;
    const entries: FeedbackEntry[] = [];
    try {
      const all = await rpc.read(REPUTATION_REGISTRY, reputationAbi, 'getClients', [tokenId]);
      const others = all.filter((client) => client !== relayer.address).reverse();
      for (
        let start = 0;
        start < others.length && entries.length < limit;
        start += CLIENTS_AT_ONCE
      ) {
        const args = [tokenId, others.slice(start, start + CLIENTS_AT_ONCE), '', '', true] as const;
        const [clients, indexes, values, decimals, tag1s, tag2s, revoked] = await rpc.read(
          REPUTATION_REGISTRY,
          reputationAbi,
          'readAllFeedback',
          args,
        );
        for (const [i, client] of clients.entries()) {
          entries.push({
            client,
            feedbackIndex: Number(indexes[i]),
            value: String(values[i]),
            valueDecimals: Number(decimals[i]),
            tag1: String(tag1s[i]),
            tag2: String(tag2s[i]),
            revoked: Boolean(revoked[i]),
          });
        }
      }
    } catch (error) {
      if (!failedToExecute(error)) throw error;
      throw new ChainRejectedError(`Token ${tokenId} has more feedback than the node will read.`);
    }
    return entries.slice(0, limit);
  }

  /** A link stays on chain for good, so a write with a useless one waits, unless it has been sent. */
  private async sendLink(sender: Sender, write: Write) {
    if (this.linksWork) return sender.sendOrThrow(write);
    const earlier = await sender.resume(write.intent);
    if (earlier) return earlier;
    throw new ChainUnavailableError(
      'Set COUNTERFOIL_PUBLIC_URL and restart: identities and feedback keep their links for good.',
    );
  }
}

function storingCall(to: Address, data: Hex): Call {
  if (size(data) > MAX_CALL_BYTES) {
    throw new ChainRejectedError(
      `A registry call may carry ${MAX_CALL_BYTES} bytes, not ${size(data)}.`,
    );
  }
  return { to, data, gas: BASE_GAS + GAS_PER_STORED_BYTE * size(data) };
}
