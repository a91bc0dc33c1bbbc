import type { Logger } from 'pino';
import type { DataSource } from 'typeorm';
import type { Address, Hex, RpcTransactionReceipt } from 'viem';
import { ChainRejectedError, ChainUnavailableError } from '../errors.js';
import type { Rpc } from '../rpc.js';
import type { Lane } from './lane.js';
import type { Pace } from './pace.js';
import { type Slot, TransactionStore, type Write } from './transaction-store.js';
import { Wallet } from './wallet.js';
import { Watcher } from './watcher.js';

export type Sent = { ok: true; receipt: RpcTransactionReceipt } | { ok: false; reason: string };

const MAX_NONCES_PER_CALL = 3;

/**
 * Sends one key's transactions, each intent at most once however many callers and processes ask.
 * The nonce and signed bytes are committed before anything is broadcast, and an intent gets a new
 * nonce only after a confirmed block has shown that its old one cannot succeed.
 */
export class Sender {
  readonly address: Address;
  private readonly lane: Lane;
  private readonly watcher: Watcher;

  constructor(o: { key: Hex; rpc: Rpc; dataSource: DataSource; pace: Pace; logger: Logger }) {
    const { key, rpc, dataSource, pace, logger } = o;
    const wallet = new Wallet(key, rpc, pace);
    this.address = wallet.address;
    this.lane = {
      wallet,
      store: new TransactionStore(dataSource, this.address),
      rpc,
      pace,
      logger,
    };
    this.watcher = new Watcher(this.lane);
  }

  /** Resolves with a confirmed success or a certain failure, and throws when it knows neither. */
  async send(write: Write): Promise<Sent> {
    for (let attempt = 0; attempt < MAX_NONCES_PER_CALL; attempt++) {
      const slot = (await this.lane.store.liveSlot(write.intent)) ?? (await this.prepare(write));
      if ('reason' in slot) return { ok: false, reason: slot.reason };
      const fate = await this.watcher.fateOf(slot.nonce);
      if (fate.status === 'succeeded') return { ok: true, receipt: fate.receipt };
      // An earlier, different call for this intent says nothing about ours.
      if (fate.status === 'reverted' && slot.data === write.call.data) {
        return { ok: false, reason: `reverted in ${fate.receipt.transactionHash}` };
      }
    }
    throw new ChainUnavailableError(`Something else keeps using the nonces of ${this.address}.`);
  }

  /** Like `send`, for a write whose failure the caller cannot put to use. */
  async sendOrThrow(write: Write): Promise<RpcTransactionReceipt> {
    const sent = await this.send(write);
    if (sent.ok) return sent.receipt;
    throw new ChainRejectedError(`The chain rejected ${write.intent}: ${sent.reason}`);
  }

  /** Sees an intent's transaction through, if it has one. Gives its receipt if it succeeded. */
  async resume(intent: string): Promise<RpcTransactionReceipt | undefined> {
    const slot = await this.lane.store.liveSlot(intent);
    const fate = slot && (await this.watcher.fateOf(slot.nonce));
    return fate?.status === 'succeeded' ? fate.receipt : undefined;
  }

  /** Those of these intents whose transaction has succeeded or still may. */
  liveAmong(intents: string[]): Promise<Set<string>> {
    return this.lane.store.liveAmong(intents);
  }

  /** Makes sure that no caller ever sends this write. Gives nothing if one already has. */
  refuse(write: Write, reason: string): Promise<string | undefined> {
    return this.lane.store.refuse(write, reason);
  }

  refusalOf(write: Write): Promise<string | undefined> {
    return this.lane.store.refusalOf(write);
  }

  /** Throws `OutOfGasMoneyError` unless the wallet covers this much gas at today's fees. */
  async assertCanPay(gas: number): Promise<void> {
    const { wallet } = this.lane;
    await wallet.assertCanPay(gas, await wallet.fees());
  }

  nextNonce(): Promise<number> {
    return this.lane.wallet.nextNonce('latest');
  }

  async status(): Promise<{ address: Address; balance: string; unconfirmed: number }> {
    const { address, lane } = this;
    const [balance, unconfirmed] = await Promise.all([
      lane.rpc.balance(address),
      lane.store.countPending(),
    ]);
    return { address, balance: String(balance), unconfirmed };
  }

  idle(): Promise<void> {
    return this.watcher.idle();
  }

  private async prepare(write: Write): Promise<Slot | { reason: string }> {
    const { rpc, wallet, store } = this.lane;
    const { intent, call } = write;
    const [simulation, fees, onChain] = await Promise.all([
      rpc.simulate(this.address, call),
      wallet.fees(),
      wallet.confirmed(),
    ]);
    // The simulation may have failed only because another caller has just made this very write.
    if (!simulation.ok) return (await store.liveSlot(intent)) ?? simulation;
    await wallet.assertCanPay(call.gas, fees);
    const slot = await store.allocate(write, onChain, (nonce) => wallet.sign(call, nonce, fees));
    return slot ?? { reason: 'refused earlier' };
  }
}
