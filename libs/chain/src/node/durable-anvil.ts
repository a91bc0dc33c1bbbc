import { setTimeout as sleep } from 'node:timers/promises';
import type { Hex, RpcBlock } from 'viem';
import { isHex, keccak256, toHex } from 'viem/utils';
import { ChainUnavailableError, RpcError } from '../errors.js';
import { Anvil } from './anvil.js';
import type { Journal, JournalledBlock, SavedChain } from './journal.js';
import type { RpcCall, RpcEndpoint } from './json-rpc.js';
import { freeStranded } from './stranded.js';

// Old states would be copied for every block. First in, first mined, lets a replay keep its order.
const FLAGS = ['--prune-history', '--order', 'fifo'];

const SUBMITS_SIGNED_BYTES = /^eth_sendRawTransaction/;
const MAY_EDIT_STATE = /^(?!(eth|net|web3|txpool|debug|trace|ots)_|evm_(mine|increaseTime)$)/;

// A snapshot costs in proportion to the chain, so they are spaced in proportion too.
const MIN_BLOCKS_BETWEEN_SNAPSHOTS = 200;
const SNAPSHOT_AFTER_GROWTH = 0.05;
const SNAPSHOT_ATTEMPTS = 100;
const READ_ATTEMPTS = 20;

type Block = RpcBlock<'latest', false>;

/**
 * An anvil that gives no answer until the chain behind that answer is on disk. Signed transactions
 * are journalled by block. What cannot be replayed, such as `anvil_setCode`, forces a snapshot.
 */
export class DurableAnvil implements RpcEndpoint {
  private readonly signedBytes = new Map<Hex, Hex>();
  private savedHead = 0;
  private blocksSinceSnapshot = 0;
  private lastTask: Promise<void> = Promise.resolve();
  private waitingFlush: Promise<void> | undefined;

  private constructor(
    readonly anvil: Anvil,
    private readonly journal: Journal,
  ) {}

  /** Brings back the journal's chain, or has `genesis` prepare a new one. */
  static async start(
    journal: Journal,
    genesis: (anvil: RpcEndpoint) => Promise<void>,
  ): Promise<DurableAnvil> {
    const saved = await journal.recover();
    const chain = new DurableAnvil(await Anvil.start(FLAGS), journal);
    await chain.exclusively(async () => {
      if (saved) return chain.restore(saved);
      await genesis(chain.anvil);
      await chain.call('evm_mine');
      await chain.snapshot();
    });
    return chain;
  }

  async request(call: RpcCall): Promise<unknown> {
    if (MAY_EDIT_STATE.test(call.method)) return this.edit(call);
    if (SUBMITS_SIGNED_BYTES.test(call.method)) {
      const raw: unknown = Array.isArray(call.params) ? call.params[0] : undefined;
      // A snapshot in progress needs a moment with nothing being mined.
      await this.lastTask;
      if (isHex(raw)) this.signedBytes.set(keccak256(raw), raw);
    }
    const result = await this.ask(call).catch(async (error: unknown) => {
      // A sender repeats a transaction when it has waited in vain.
      if (error instanceof RpcError && error.message.includes('already imported'))
        await this.exclusively(() =>
          freeStranded({ request: (call) => this.ask(call) }, this.signedBytes),
        );
      throw error;
    });
    await this.flush();
    return result;
  }

  /** Resolves once nothing more will be written to the journal. */
  async stop(): Promise<void> {
    await this.anvil.kill();
    await this.lastTask;
  }

  /** Shortens the next start. Nothing is lost without it. */
  compact(): Promise<void> {
    return this.exclusively(async () => {
      if (this.blocksSinceSnapshot > 0) await this.snapshot();
    });
  }

  /** Anvil turns "latest" into a number first, and has dropped that state if it mines in between. */
  private async ask(call: RpcCall): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.anvil.request(call);
      } catch (error) {
        const overtaken = error instanceof RpcError && error.message.includes('BlockOutOfRange');
        if (!overtaken || attempt === READ_ATTEMPTS) throw error;
      }
    }
  }

  private async edit(call: RpcCall): Promise<unknown> {
    let answer: Promise<unknown> | undefined;
    await this.exclusively(async () => {
      answer = this.anvil.request(call);
      await answer.catch(() => undefined);
      await this.snapshot();
    });
    return answer;
  }

  /** Callers share a flush that has not begun, so a burst of calls costs one write. */
  private flush(): Promise<void> {
    this.waitingFlush ??= this.exclusively(() => {
      this.waitingFlush = undefined;
      return this.saveNewBlocks();
    });
    return this.waitingFlush;
  }

  /** A task that fails may leave anvil ahead of the disk, so it takes anvil down with it. */
  private exclusively(task: () => Promise<void>): Promise<void> {
    const done = this.lastTask.then(task).catch(async (error: unknown) => {
      await this.anvil.kill();
      throw error;
    });
    this.lastTask = done.catch(() => undefined);
    return done;
  }

  private async saveNewBlocks(): Promise<void> {
    const head = await this.head();
    if (head === this.savedHead) return;
    const backlog = this.blocksSinceSnapshot + head - this.savedHead;
    if (backlog > Math.max(MIN_BLOCKS_BETWEEN_SNAPSHOTS, head * SNAPSHOT_AFTER_GROWTH)) {
      return this.snapshot();
    }
    const blocks: JournalledBlock[] = [];
    for (let number = this.savedHead + 1; number <= head; number++) {
      const block = await this.block(toHex(number));
      const transactions = block.transactions.flatMap((hash) => this.signedBytes.get(hash) ?? []);
      // Anvil signed or impersonated one itself, and there are no bytes to replay.
      if (transactions.length < block.transactions.length) return this.snapshot();
      for (const hash of block.transactions) this.signedBytes.delete(hash);
      const { timestamp, baseFeePerGas, receiptsRoot } = block;
      const baseFee = baseFeePerGas ?? '0x0';
      blocks.push({ timestamp: Number(timestamp), baseFee, transactions, receiptsRoot });
    }
    await this.journal.append(blocks);
    this.savedHead = head;
    this.blocksSinceSnapshot = backlog;
  }

  /** Anvil does not stop mining to dump, so a dump that a block may have torn is taken again. */
  private async snapshot(): Promise<void> {
    for (let attempt = 1; attempt <= SNAPSHOT_ATTEMPTS; attempt++) {
      const head = await this.head();
      const state = await this.call<Hex>('anvil_dumpState');
      const { pending, queued } = await this.call<{ pending: Hex; queued: Hex }>('txpool_status');
      const mining = Number(pending) > 0 && (await this.call<boolean>('anvil_getAutomine'));
      // A transaction still pending after so long is stuck, not being mined.
      if ((!mining || attempt > SNAPSHOT_ATTEMPTS / 2) && head === (await this.head())) {
        await this.journal.restart(state);
        this.savedHead = head;
        this.blocksSinceSnapshot = 0;
        if (Number(pending) + Number(queued) === 0) this.signedBytes.clear();
        return;
      }
      await sleep(10);
    }
    throw new ChainUnavailableError('The local chain mines too fast to be saved.');
  }

  private async restore({ snapshot, blocks }: SavedChain): Promise<void> {
    try {
      await this.call('anvil_loadState', snapshot);
      await this.call('evm_setAutomine', false);
      for (const block of blocks) await this.replay(block);
    } catch (error) {
      throw error instanceof RpcError ? this.journal.damaged() : error;
    }
    const { number, timestamp } = await this.block('latest');
    // Time never runs backwards, or a deadline that has passed would be ahead again.
    await this.call('evm_setTime', Math.max(Math.floor(Date.now() / 1000), Number(timestamp)));
    await this.call('evm_setAutomine', true);
    this.savedHead = Number(number);
    this.blocksSinceSnapshot = blocks.length;
  }

  private async replay(block: JournalledBlock): Promise<void> {
    await this.call('anvil_setNextBlockBaseFeePerGas', block.baseFee);
    for (const raw of block.transactions) await this.call('eth_sendRawTransaction', raw);
    // Anvil refuses a timestamp behind its clock, and a test tool may have turned the clock back.
    await this.call('evm_setTime', block.timestamp);
    await this.call('evm_mine', block.timestamp);
    const { receiptsRoot } = await this.block('latest');
    if (receiptsRoot !== block.receiptsRoot) throw this.journal.damaged();
  }

  private async head(): Promise<number> {
    return Number(await this.call<Hex>('eth_blockNumber'));
  }

  private block(at: Hex | 'latest'): Promise<Block> {
    return this.call<Block>('eth_getBlockByNumber', at, false);
  }

  private async call<Result>(method: string, ...params: unknown[]): Promise<Result> {
    return (await this.anvil.request({ method, params })) as Result;
  }
}
