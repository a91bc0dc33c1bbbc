import assert from 'node:assert';
import type { Address, Hex, RpcLog } from 'viem';
import { encodeFunctionData } from 'viem/utils';
import { escrowAbi, usdcAbi } from '../abi.js';
import { ChainRejectedError, ChainUnavailableError } from '../errors.js';
import { eventsOf } from '../events.js';
import { logsBetween, topicOf } from '../logs.js';
import { USDC_ADDRESS } from '../network.js';
import type { Call, Rpc } from '../rpc.js';
import type { Pace } from '../sender/pace.js';
import type { Sender } from '../sender/sender.js';
import type { Write } from '../sender/transaction-store.js';
import { diagnose } from './diagnose.js';
import { findFunding } from './funding.js';
import type {
  EscrowTerms,
  OpenedHold,
  Payment,
  PaymentFault,
  Refusal,
  Settlement,
} from './payment.js';
import { unwrapped } from './signature.js';
import { vaultAddress } from '#deal';

// Opening leaves room for a contract wallet that checks a passkey.
const OPEN_GAS = 900_000;
const PAYOUT_GAS = 400_000;
const MAX_ROUNDS = 3;

/** The most gas that one purchase can cost the operator, whatever its payer's wallet does. */
export const PURCHASE_GAS = OPEN_GAS + PAYOUT_GAS;

/** A hold, or with a purchase's id some other work on its vault. */
interface Place {
  terms: EscrowTerms;
  id: Hex;
}

const intentOf = (action: string, vault: Address, id: Hex) =>
  `${action} ${vault} ${id.toLowerCase()}`;

/** The operator's side of the Escrow contract. Results come from confirmed events alone. */
export class Escrow {
  constructor(
    private readonly address: Address,
    private readonly operator: Sender,
    private readonly rpc: Rpc,
    private readonly pace: Pace,
  ) {}

  vaultAddress(terms: EscrowTerms): Address {
    return vaultAddress(this.address, terms);
  }

  /** Whether `open` would work now. Writes nothing; a payment already opened reads as used. */
  async verifyPayment(offered: Payment): Promise<{ ok: true } | Refusal> {
    const payment = this.asSubmitted(offered);
    const write = this.opening(payment);
    const reason =
      (await this.refusalOf(write)) ??
      (await diagnose(this.rpc, this.address, payment.authorization));
    if (reason) return { ok: false, reason };
    const { ok } = await this.rpc.simulate(this.operator.address, write.call);
    return ok ? { ok } : { ok, reason: await this.explainFailure(payment) };
  }

  /**
   * Opens the hold for `id`, or reports the one it has. A refusal is final for this id and
   * authorization: no caller will ever submit the pair, and what it paid in has been sent back.
   * With `giveUp`, that is the refusal unless the payment has been sent already.
   */
  async open(offered: Payment, giveUp?: PaymentFault): Promise<OpenedHold | Refusal> {
    const payment = this.asSubmitted(offered);
    const write = this.opening(payment);
    let reason = await this.refusalOf(write);
    for (let round = 0; !reason; round++) {
      if (round === MAX_ROUNDS) throw new ChainUnavailableError('The hold is still being opened.');
      const outcome =
        (await this.openingLogs(payment)) ?? giveUp ?? (await this.tryOpen(payment, write));
      if (typeof outcome !== 'string') return this.opened(payment, outcome);
      reason = (await this.operator.refuse(write, outcome)) as PaymentFault | undefined;
    }
    await this.returnStrayFunds(payment);
    return { ok: false, reason };
  }

  /** The hold as the chain has it now, once any transaction of ours has been seen through. */
  async findHold(place: Place): Promise<OpenedHold | null> {
    const logs = await this.openingLogs(place);
    return logs ? this.opened(place, logs) : null;
  }

  /** Throws unless the gas wallet covers one more purchase, and the end of all that are open. */
  assertCanCarry(openPurchases: number): Promise<void> {
    return this.operator.assertCanPay(PURCHASE_GAS + openPurchases * PAYOUT_GAS);
  }

  /** Whether this authorization was taken straight to the token, and its money lies in the vault. */
  async hasStrayed({ terms, authorization: { nonce } }: Payment): Promise<boolean> {
    const vault = this.vaultAddress(terms);
    return (
      (await this.rpc.read(USDC_ADDRESS, usdcAbi, 'authorizationState', [terms.payer, nonce])) &&
      !(await this.rpc.read(this.address, escrowAbi, 'nonceTaken', [vault, nonce])) &&
      (await this.unreserved(vault)) > 0n
    );
  }

  /** Returns to the payer what its vault holds for nothing, if that is `atLeast`. Once for each id. */
  async sweep(
    { terms, id }: Place,
    atLeast: bigint,
  ): Promise<{ txHash: Hex; amount: bigint } | null> {
    const vault = this.vaultAddress(terms);
    const intent = intentOf('sweep', vault, id);
    let receipt = await this.operator.resume(intent);
    if (!receipt && (await this.unreserved(vault)) < atLeast) return null;
    const data = encodeFunctionData({ abi: escrowAbi, functionName: 'sweep', args: [terms] });
    receipt ??= await this.operator.sendOrThrow({ intent, call: this.payout(data) });
    const event = eventsOf(this.address, escrowAbi, receipt.logs).find(
      (each) => each.eventName === 'Swept',
    );
    assert(event, 'a successful sweep emits Swept');
    return { txHash: event.transactionHash, amount: event.args.amount };
  }

  /** Retries a deferred payout. Null if it has been made already, by whoever claimed it. */
  async claim({ terms, id }: Place, party: Address): Promise<Hex | null> {
    const vault = this.vaultAddress(terms);
    // A claim that the token refuses still succeeds, as a new deferral, so each try is its own write.
    for (let attempt = 0; ; attempt++) {
      const intent = intentOf(`claim ${attempt} ${party}`, vault, id);
      const receipt =
        (await this.operator.resume(intent)) ?? (await this.sendClaim(intent, terms, party));
      if (!receipt) return null;
      const events = eventsOf(this.address, escrowAbi, receipt.logs);
      if (events.some(({ eventName }) => eventName === 'Paid')) return receipt.transactionHash;
    }
  }

  /** Ends the hold and reports how it really ended, which may differ from what was asked. */
  async settle(p: Place & { toSeller: bigint }): Promise<Settlement> {
    const { terms, id, toSeller } = p;
    const vault = this.vaultAddress(terms);
    const intent = intentOf('settle', vault, id);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const earlier = await this.operator.resume(intent);
      if (earlier) return this.settlement(earlier.logs);
      const hold = await this.openedHold(vault, id);
      if (hold.closedBlock)
        return this.settlement(await this.confirmedLogs('settle', vault, id, hold.closedBlock));
      if (toSeller < 0n || toSeller > hold.amount) {
        throw new ChainRejectedError(`Cannot pay ${toSeller} from a hold of ${hold.amount}.`);
      }
      const inTime = (await this.rpc.nextBlock()).timestamp < hold.deadline;
      const args = [terms, id, inTime ? toSeller : 0n] as const;
      const data = encodeFunctionData({ abi: escrowAbi, functionName: 'settle', args });
      // A failure means that the deadline or a reclaim came first, which the next round will see.
      const sent = await this.operator.send({ intent, call: this.payout(data) });
      if (sent.ok) return this.settlement(sent.receipt.logs);
    }
    throw new ChainUnavailableError(
      'Another transaction is ending the hold, and is not mined yet.',
    );
  }

  /** The contract takes payer and recipient from the terms, so the signature must fit those. */
  private asSubmitted({ terms, id, authorization }: Payment): Payment {
    const signature = unwrapped(authorization.signature);
    const to = this.vaultAddress(terms);
    return { terms, id, authorization: { ...authorization, from: terms.payer, to, signature } };
  }

  private opening({ terms, id, authorization }: Payment): Write {
    const args = [terms, id, authorization] as const;
    const data = encodeFunctionData({
      abi: escrowAbi,
      functionName: 'open',
      args,
    }).toLowerCase() as Hex;
    const call = { to: this.address, data, gas: OPEN_GAS };
    return { intent: intentOf('open', authorization.to, id), call };
  }

  private async refusalOf(write: Write): Promise<PaymentFault | undefined> {
    return (await this.operator.refusalOf(write)) as PaymentFault | undefined;
  }

  private async openingLogs({ terms, id }: Place): Promise<RpcLog[] | undefined> {
    const vault = this.vaultAddress(terms);
    const earlier = await this.operator.resume(intentOf('open', vault, id));
    if (earlier) return earlier.logs;
    // A database restored from a backup has forgotten transactions that the chain has not.
    const { openedBlock } = await this.hold(vault, id);
    return openedBlock ? this.confirmedLogs('open', vault, id, openedBlock) : undefined;
  }

  private async tryOpen(payment: Payment, write: Write): Promise<RpcLog[] | PaymentFault> {
    const { authorization } = payment;
    const fault = await diagnose(this.rpc, this.address, authorization);
    if (fault) return fault;
    const sent = await this.operator.send(write);
    if (sent.ok) return sent.receipt.logs;
    if (sent.reason === 'NonceTaken') return 'invalid_exact_evm_nonce_already_used';
    return this.explainFailure(payment);
  }

  private async explainFailure({ authorization }: Payment): Promise<PaymentFault> {
    return (await diagnose(this.rpc, this.address, authorization)) ?? 'invalid_transaction_state';
  }

  private async opened({ terms }: Place, logs: RpcLog[]): Promise<OpenedHold> {
    const event = eventsOf(this.address, escrowAbi, logs).find(
      (each) => each.eventName === 'Opened',
    );
    assert(event, 'a successful open emits Opened');
    const { payer, vault, amount, nonce, deadline, prefunded } = event.args;
    const transfer = { from: payer, to: vault, value: amount, nonce };
    const funding = prefunded
      ? await findFunding(this.rpc, transfer, Number(event.blockNumber))
      : null;
    const txHash = event.transactionHash;
    const openedAt = deadline - terms.holdSeconds;
    return { ok: true, txHash, fundingTxHash: funding ?? txHash, openedAt, deadline };
  }

  /** Sweeps only when this authorization may have paid in, to spare the vault's other purchases. */
  private async returnStrayFunds(payment: Payment): Promise<void> {
    const { terms, authorization } = payment;
    const { to: vault, nonce } = authorization;
    if (await this.operator.resume(intentOf('sweep', vault, nonce))) return;
    if (await this.hasStrayed(payment)) await this.sweep({ terms, id: nonce }, 1n);
  }

  private async sendClaim(intent: string, terms: EscrowTerms, party: Address) {
    const vault = this.vaultAddress(terms);
    const owed = await this.rpc.read(this.address, escrowAbi, 'owed', [vault, party]);
    if (owed === 0n) return null;
    const transfer = encodeFunctionData({
      abi: usdcAbi,
      functionName: 'transfer',
      args: [party, owed],
    });
    const trial = await this.rpc.simulate(vault, {
      to: USDC_ADDRESS,
      data: transfer,
      gas: PAYOUT_GAS,
    });
    if (!trial.ok)
      throw new ChainRejectedError(`USDC still refuses to pay ${party}: ${trial.reason}`);
    const data = encodeFunctionData({
      abi: escrowAbi,
      functionName: 'claim',
      args: [terms, party],
    });
    return this.operator.sendOrThrow({ intent, call: this.payout(data) });
  }

  private payout(data: Hex): Call {
    return { to: this.address, data, gas: PAYOUT_GAS };
  }

  private unreserved(vault: Address): Promise<bigint> {
    return this.rpc.read(this.address, escrowAbi, 'unreserved', [vault]);
  }

  private settlement(logs: RpcLog[]): Settlement {
    const events = eventsOf(this.address, escrowAbi, logs);
    const end = events.find(
      (each) => each.eventName === 'Settled' || each.eventName === 'Reclaimed',
    );
    assert(end, 'a hold ends with Settled or Reclaimed');
    return {
      txHash: end.transactionHash,
      toSeller: end.eventName === 'Settled' ? end.args.toSeller : 0n,
      toPayer: end.args.toPayer,
      deferred: events.flatMap((each) => (each.eventName === 'Deferred' ? [each.args.party] : [])),
    };
  }

  private async hold(vault: Address, id: Hex) {
    const fields = await this.rpc.read(this.address, escrowAbi, 'holds', [vault, id]);
    const [amount, deadline, openedBlock, closedBlock] = fields;
    return { amount, deadline, openedBlock, closedBlock };
  }

  /** Waits for an open that is still on its way. */
  private async openedHold(vault: Address, id: Hex) {
    const hold = await this.hold(vault, id);
    if (hold.openedBlock) return hold;
    const opening = await this.operator.resume(intentOf('open', vault, id));
    const later = await this.hold(vault, id);
    if (later.openedBlock) return later;
    if (opening) throw new ChainUnavailableError("The chain's node does not show the hold yet.");
    throw new ChainRejectedError(`Vault ${vault} has no hold ${id}.`);
  }

  /** A hold's events in the block that opened or ended it, whoever sent the transaction. */
  private async confirmedLogs(
    action: string,
    vault: Address,
    id: Hex,
    block: number,
  ): Promise<RpcLog[]> {
    // Another process may have just made the write, and only one that is seen through is watched for reorgs.
    const ours = await this.operator.resume(intentOf(action, vault, id));
    if (ours) return ours.logs;
    const { depth, pollMs, timeoutMs } = this.pace;
    const giveUpAt = Date.now() + timeoutMs;
    while ((await this.rpc.head()) < block + depth - 1) {
      if (Date.now() > giveUpAt)
        throw new ChainUnavailableError(`Block ${block} is not confirmed yet.`);
      await this.rpc.pause(pollMs);
    }
    const filter = { address: this.address, topics: [null, topicOf(vault), id] };
    const logs = await logsBetween(this.rpc, filter, block, block);
    if (logs.length === 0) throw new ChainUnavailableError(`Block ${block} was replaced.`);
    return logs;
  }
}
