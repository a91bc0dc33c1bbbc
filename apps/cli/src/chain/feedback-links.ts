import { isDeepStrictEqual } from 'node:util';
import type { Address, Hex, RpcLog } from 'viem';
import { keccak256 } from 'viem/utils';
import {
  CHAIN_ID,
  escrowAbi,
  eventsOf,
  IDENTITY_REGISTRY,
  USDC_ADDRESS,
  usdcAbi,
  vaultAddress,
} from '#chain';
import type { Entry } from '#ledger';
import {
  feedbackFile,
  feedbackValueOf,
  type EventOf,
  type FeedbackFile,
  type LedgerEvent,
} from '#schemas';
import type { Finding } from './findings.js';

/** A `NewFeedback` event, and whether it has been revoked since. */
export interface OnChain {
  txHash: Hex;
  signer: Address;
  tokenId: string;
  feedbackIndex: number;
  value: number;
  valueDecimals: number;
  tag1: string;
  tag2: string;
  feedbackHash: Hex;
  revoked: boolean;
}

/** Where the links lead. Each throws `BrokenLink` for what is missing, or does not verify. */
export interface Sources {
  file(): Promise<Uint8Array>;
  /** The id of the record in which the ledger owns up to this feedback. */
  relayId(): Promise<string>;
  /** A record whose receipt verifies under the key that the reader trusts. */
  record(id: string): Promise<Entry<LedgerEvent> & { leafHash: string }>;
  /** The logs of a transaction that succeeded. */
  logs(txHash: Hex): Promise<RpcLog[]>;
}

export class BrokenLink extends Error {}

function demand(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new BrokenLink(fault);
}

type Proven<Type extends LedgerEvent['type']> = Entry<EventOf<Type>> & { leafHash: string };

/** Follows each link from one feedback entry to the work that earned it, trusting the server for nothing. */
export class FeedbackLinks {
  private readonly findings: Finding[] = [];

  constructor(
    private readonly given: OnChain,
    private readonly sources: Sources,
  ) {}

  /** Later links rest on earlier ones, so it stops at the first that is broken. */
  async follow(): Promise<Finding[]> {
    let name = '';
    const link = async <Found>(next: string, check: () => Promise<[Found, string]>) => {
      name = next;
      const [found, detail] = await check();
      this.findings.push({ name, ok: true, detail });
      return found;
    };
    try {
      const file = await link('file', () => this.file());
      await link('signer', () => this.signer(file));
      const { order, end } = await link('receipt', () => this.receipt(file));
      await link('identity', () => this.identity(file, end));
      await link('payment', () => this.payment(file, order));
      await link('payout', () => this.payout(file, order, end));
      const work = await link('work', () => this.work(file, end));
      await link('check', () => this.check(file, end, work));
      name = 'standing';
      demand(!this.given.revoked, 'It has been revoked.');
      this.findings.push({ name, ok: true, detail: 'It has not been revoked.' });
    } catch (error) {
      if (!(error instanceof BrokenLink)) throw error;
      this.findings.push({ name, ok: false, detail: error.message });
    }
    return this.findings;
  }

  private async record<Type extends LedgerEvent['type']>(
    id: string,
    ...types: Type[]
  ): Promise<Proven<Type>> {
    const record = await this.sources.record(id);
    demand(
      types.includes(record.type as Type),
      `Record ${id} is a ${record.type}, not a ${types.join(' or ')}.`,
    );
    return record as Proven<Type>;
  }

  private async file(): Promise<[FeedbackFile, string]> {
    const { signer, tokenId, value, valueDecimals, tag1, tag2, feedbackHash } = this.given;
    const bytes = await this.sources.file();
    demand(
      keccak256(bytes) === feedbackHash,
      'The file served does not have the hash that is on chain.',
    );
    const { data: file } = feedbackFile.safeParse(
      await new Response(bytes).json().catch(() => null),
    );
    demand(file, 'The file binds no receipt.');
    const said = {
      agentRegistry: `eip155:${CHAIN_ID}:${IDENTITY_REGISTRY}`,
      agentId: Number(tokenId),
      clientAddress: `eip155:${CHAIN_ID}:${signer}`,
      ...{ value, valueDecimals, tag1, tag2 },
    };
    demand(
      isDeepStrictEqual({ ...file, ...said }, file),
      'The file names another agent, signer, value or tag than the chain.',
    );
    return [file, `Its keccak256 is ${feedbackHash}, as on chain.`];
  }

  private async signer({ counterfoil }: FeedbackFile): Promise<[null, string]> {
    const { facts } = await this.record(await this.sources.relayId(), 'feedback.relayed');
    const isThis =
      facts.txHash === this.given.txHash && facts.purchaseId === counterfoil.purchaseId;
    demand(
      isThis,
      `The ledger did not send this transaction: ${this.given.signer} is not known to speak for it.`,
    );
    return [null, `${this.given.signer} is the ledger's relayer, not the buyer.`];
  }

  private async receipt({ counterfoil, value, valueDecimals, tag2 }: FeedbackFile) {
    const { receipt, orderId, purchaseId, outcome } = counterfoil;
    const end = await this.record(receipt.id, 'purchase.settled', 'purchase.refunded');
    const order = await this.record(orderId, 'purchase.ordered');
    demand(end.leafHash === receipt.leafHash, 'The receipt is not the one that the file names.');
    demand(
      [end, order].every(({ facts }) => facts.purchaseId === purchaseId),
      'The receipts are of another purchase.',
    );
    demand(
      end.facts.outcome === outcome && order.facts.method === tag2,
      'The receipts tell of another outcome or method.',
    );
    demand(
      feedbackValueOf(end.facts) === value && valueDecimals === 0,
      `The outcome "${outcome}" does not earn ${value}.`,
    );
    const detail = `Record ${end.index} ends purchase ${purchaseId} as "${outcome}", on ${order.facts.network}.`;
    return [{ order, end }, detail] satisfies [unknown, string];
  }

  private async identity({ counterfoil }: FeedbackFile, end: End): Promise<[null, string]> {
    const { facts } = await this.record(
      counterfoil.identityId,
      'identity.minted',
      'identity.linked',
    );
    const { tokenId } = this.given;
    demand(
      facts.agentId === end.facts.sellerId && facts.tokenId === tokenId,
      `Token ${tokenId} is not the seller's.`,
    );
    return [null, `Token ${tokenId} is the seller, agent ${facts.agentId}.`];
  }

  private async payment(
    { proofOfPayment }: FeedbackFile,
    { facts }: Order,
  ): Promise<[null, string]> {
    const { escrow, terms, vault, amount } = facts;
    const { fromAddress, toAddress, txHash } = proofOfPayment;
    const isVault = toAddress === vault && vault === vaultAddress(escrow, terms);
    demand(
      isVault && fromAddress === terms.payer,
      "It is not from the order's payer to the vault of its terms.",
    );
    const paid = moved(await this.sources.logs(txHash), terms.payer, vault, BigInt(amount));
    demand(paid, `${txHash} does not move ${amount} units of USDC into the vault.`);
    return [null, `${terms.payer} paid ${amount} units of USDC into escrow, in ${txHash}.`];
  }

  private async payout(
    { counterfoil }: FeedbackFile,
    order: Order,
    end: End,
  ): Promise<[null, string]> {
    const { escrow, terms, vault, holdId, amount } = order.facts;
    const logs = await this.sources.logs(counterfoil.payoutTxHash);
    const events = eventsOf(escrow, escrowAbi, logs).filter(
      ({ args }) => args.vault === vault && 'id' in args && args.id === holdId,
    );
    const toSeller = BigInt(end.facts.toSeller);
    const toPayer = BigInt(amount) - toSeller;
    demand(
      events.some(({ args }) => 'toPayer' in args && args.toPayer === toPayer),
      `${counterfoil.payoutTxHash} does not end the hold as the receipt says.`,
    );
    const deferred = events.flatMap((event) =>
      event.eventName === 'Deferred' ? event.args.party : [],
    );
    const isMade = (party: Address, share: bigint) =>
      share === 0n || deferred.includes(party) || moved(logs, vault, party, share);
    demand(
      isMade(terms.seller, toSeller) && isMade(terms.payer, toPayer),
      'USDC did not move as the escrow says.',
    );
    const note =
      deferred.length > 0 ? ` USDC deferred the share of ${deferred.join(' and ')}.` : '';
    return [null, `The escrow gave the seller ${toSeller} and the payer ${toPayer}.${note}`];
  }

  private async work(
    { counterfoil }: FeedbackFile,
    { facts }: End,
  ): Promise<[Work | null, string]> {
    const { deliveryId, workCommitment } = counterfoil;
    if (!deliveryId) {
      demand(facts.outcome === 'expired' && !workCommitment, 'The file names no delivery.');
      return [null, 'Nothing was delivered in time.'];
    }
    const work = await this.record(deliveryId, 'purchase.delivered', 'purchase.submitted');
    demand(work.facts.purchaseId === facts.purchaseId, 'The delivery is for another purchase.');
    demand(
      work.commitment === workCommitment,
      'The delivery has another commitment than the file.',
    );
    return [work, `The delivery's commitment is ${workCommitment}.`];
  }

  private async check(
    { counterfoil: { checkId }, tag2 }: FeedbackFile,
    { facts }: End,
    work: Work | null,
  ): Promise<[null, string]> {
    const ofWork = work?.type === 'purchase.delivered' ? work.facts.checkId : null;
    demand(
      checkId === facts.checkId && checkId === ofWork,
      "The check is not that of the purchase's delivery.",
    );
    const expected = VERDICT_BEHIND[facts.outcome];
    if (!checkId) {
      demand(!expected || !work, 'The outcome needs a check, and there is none.');
      return [
        null,
        work
          ? 'No check ran: the terms left the judgement to the buyer.'
          : 'There was nothing to check.',
      ];
    }
    const { verdict, method, evidenceClass, purchaseId } = (
      await this.record(checkId, 'check.recorded')
    ).facts;
    demand(
      purchaseId === facts.purchaseId && method === tag2,
      'The check is for another purchase or method.',
    );
    demand(
      verdict === expected,
      `The check says ${verdict}, which does not lead to "${facts.outcome}".`,
    );
    return [null, `The ${method} check says ${verdict} (${evidenceClass}).`];
  }
}

type Order = Proven<'purchase.ordered'>;
type End = Proven<'purchase.settled' | 'purchase.refunded'>;
type Work = Proven<'purchase.delivered' | 'purchase.submitted'>;

const VERDICT_BEHIND: Partial<Record<End['facts']['outcome'], string>> = {
  checked_out: 'SUPPORTED',
  contradicted: 'CONTRADICTED',
  expired: 'NOT_CHECKED',
};

function moved(logs: RpcLog[], from: Address, to: Address, value: bigint): boolean {
  return eventsOf(USDC_ADDRESS, usdcAbi, logs).some(
    ({ eventName, args }) =>
      eventName === 'Transfer' && isDeepStrictEqual(args, { from, to, value }),
  );
}
