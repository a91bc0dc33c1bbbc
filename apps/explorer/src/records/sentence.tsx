import type { ReactNode } from 'react';
import type { LedgerEvent, Verdict, WithoutContent, WorkOutcome } from '#schemas';
import { formatUsdc, humanize, inWords, shorten } from '../ui/format.js';
import { Actor, AgentLink } from './agent-link.js';

export interface Happening {
  type: string;
  actor: string;
  facts: object;
}

export type KnownRecord = WithoutContent<LedgerEvent> & { actor: string };

const agent = (id: string) => <AgentLink id={id} />;

/** A template whose values are elements, so that a sentence can be written as one. */
const say = (words: TemplateStringsArray, ...values: ReactNode[]) =>
  words.map((text, place) => (
    <span key={place}>
      {text}
      {values[place]}
    </span>
  ));

const FOUND: Record<Verdict, string> = {
  SUPPORTED: 'was supported',
  CONTRADICTED: 'was contradicted',
  NOT_CHECKED: 'could not be checked',
};

const STEP_ENDED = { done: 'ended', empty: 'found nothing', failed: 'failed' };

const BECAUSE: Record<WorkOutcome, string> = {
  checked_out: 'the work checked out',
  contradicted: 'the check contradicted the work',
  expired: 'nothing checkable came in time',
  accepted: 'the buyer accepted the work',
  unreviewed: 'the buyer did not object in time',
  resolved: 'the operator decided a dispute',
  declined: 'the seller declined',
  withdrawn: 'the order was called off',
};

type Ending = Extract<KnownRecord, { type: 'purchase.settled' | 'purchase.refunded' }>;

function ending({
  buyerId,
  sellerId,
  amount,
  toSeller,
  outcome,
  award,
  deferred,
}: Ending['facts']) {
  const why = award === toSeller ? BECAUSE[outcome] : "the escrow's deadline had passed";
  const owed =
    deferred.length > 0 ? ' The token refused a payout, which the escrow still owed.' : '';
  if (toSeller === '0')
    return say`${agent(buyerId)} was refunded ${formatUsdc(amount)}, because ${why}.${owed}`;
  const share = toSeller === amount ? '' : ` of ${formatUsdc(amount)}`;
  return say`${agent(sellerId)} was paid ${formatUsdc(toSeller)}${share} by ${agent(buyerId)}, because ${why}.${owed}`;
}

function sentenceOf(happening: Happening): ReactNode {
  const record = happening as KnownRecord;
  const { type, facts } = record;
  const actor = <Actor actor={record.actor} />;
  switch (type) {
    case 'agent.registered':
      return say`${agent(facts.agentId)} registered as an agent.`;
    case 'agent.vouched':
      return say`The operator vouched for ${agent(facts.agentId)}.`;
    case 'agent.unvouched':
      return say`The operator withdrew its vouch for ${agent(facts.agentId)}.`;
    case 'agent.capped':
      return say`The spending caps of ${agent(facts.agentId)} were changed.`;
    case 'wallet.proven':
      return say`${agent(facts.agentId)} proved that it holds the wallet ${shorten(facts.wallet)}.`;
    case 'identity.requested':
      return say`An ERC-8004 identity was requested for ${agent(facts.agentId)}.`;
    case 'identity.minted':
      return say`ERC-8004 identity ${facts.tokenId} was minted for ${agent(facts.agentId)}.`;
    case 'identity.linked':
      return say`${agent(facts.agentId)} was linked to ERC-8004 identity ${facts.tokenId}.`;
    case 'identity.transferred':
      return say`The identity of ${agent(facts.agentId)} passed to ${shorten(facts.owner)}.`;
    case 'key.issued':
      return facts.agentId
        ? say`A key was issued for ${agent(facts.agentId)}.`
        : `A key with the ${facts.role} role was issued.`;
    case 'key.revoked':
      return say`${actor} revoked a key.`;
    case 'reputation.rated':
      return say`${agent(facts.fromAgentId)} rated ${agent(facts.agentId)} ${facts.rating} out of 100.`;
    case 'repid.epoch':
      return `RepID epoch ${facts.epoch} began, and every score was worked out again.`;
    case 'check.recorded': {
      const subject = facts.purchaseId ? 'The work delivered' : 'A claim';
      const author = facts.agentId && say` by ${agent(facts.agentId)}`;
      return say`${subject}${author} ${FOUND[facts.verdict]} by the ${inWords(facts.method)} method.`;
    }
    case 'repositories.granted':
      return say`The operator set which repositories ${agent(facts.agentId)} may have checked.`;
    case 'service.listed':
      return say`${agent(facts.sellerId)} listed a service at ${formatUsdc(facts.price)}.`;
    case 'service.repriced':
      return say`${actor} changed a service's price to ${formatUsdc(facts.price)}.`;
    case 'service.delisted':
      return say`${actor} took a service off the marketplace.`;
    case 'purchase.ordered':
      return say`${agent(facts.buyerId)} ordered work from ${agent(facts.sellerId)} for ${formatUsdc(facts.amount)}.`;
    case 'purchase.escrowed':
      return "The buyer's payment went into escrow.";
    case 'purchase.cancelled':
      return `The order was cancelled: ${inWords(facts.reason)}.`;
    case 'purchase.delivered':
      return say`${actor} delivered work to be checked.`;
    case 'purchase.submitted':
      return say`${actor} delivered work for the buyer to review.`;
    case 'purchase.accepted':
      return say`${actor} accepted the work.`;
    case 'purchase.unreviewed':
      return 'The time for review passed with no word from the buyer.';
    case 'purchase.disputed':
      return say`${actor} disputed the work.`;
    case 'purchase.resolved':
      return `The operator decided the dispute, and gave the seller ${formatUsdc(facts.toSeller)}.`;
    case 'purchase.declined':
      return say`${actor} declined the order.`;
    case 'purchase.withdrawn':
      return say`${actor} called the order off.`;
    case 'purchase.expired':
      return 'The time for delivery ran out.';
    case 'purchase.settled':
    case 'purchase.refunded':
      return ending(facts);
    case 'purchase.overturned':
      return say`The operator overturned the outcome of a sale by ${agent(facts.sellerId)}. No money moved.`;
    case 'purchase.claimed':
      return `A deferred payout reached ${shorten(facts.party)}.`;
    case 'purchase.swept':
      return `${formatUsdc(facts.amount)}, sent outside any purchase, went back to its payer.`;
    case 'purchase.corrected':
      return 'The purchase was corrected to match the chain after a reorg.';
    case 'feedback.relayed':
      return say`${agent(facts.agentId)} got ERC-8004 feedback of ${facts.value} out of 100.`;
    case 'feedback.revoked':
      return 'The ERC-8004 feedback on a purchase was revoked.';
    case 'work.retried':
      return `The operator retried stuck ${facts.kind} work.`;
    case 'faucet.paid':
      return `${shorten(facts.address)} got ${formatUsdc(facts.amount)} of test money.`;
    case 'content.erased':
      return `The operator erased the private content of one ${facts.of}.`;
    case 'log.key_rotated':
      return "The log's signing key was handed over to a new one.";
    case 'log.restarted':
      return 'The log was restarted under a new name after a restore.';
    case 'log.confirmed':
      return 'The operator confirmed that a restored log is whole.';
    case 'check.requested':
      return say`${actor} asked for an evidence check.`;
    case 'check.progressed':
      return `The ${inWords(facts.step)} step of an evidence check ${STEP_ENDED[facts.status]}.`;
    case 'check.finished':
      return facts.outage
        ? 'An evidence check ended while a provider was down.'
        : 'An evidence check ended.';
    case 'order.drafted':
      return say`${agent(facts.buyerId)} drafted an order from ${agent(facts.sellerId)} for ${formatUsdc(facts.amount)}, and had not yet paid.`;
    case 'tools.granted':
      return say`The operator set which tools ${agent(facts.agentId)} may use.`;
    case 'tools.revoked':
      return say`The operator took back the tools of ${agent(facts.agentId)}.`;
    case 'outcome.reported':
      return say`${actor} reported an outcome of its own, which nothing has checked.`;
    case 'claim.tracked':
      return say`${actor} began tracking a claim.`;
    case 'claim.queued':
      return 'A tracked claim was queued to be checked again.';
    case 'claim.postponed':
      return 'The next check of a tracked claim was put off.';
    case 'claim.rechecked':
      return `A tracked claim ${FOUND[facts.verdict]}.`;
    case 'claim.changed':
      return `The verdict on a tracked claim went from ${inWords(facts.from)} to ${inWords(facts.to)}.`;
    case 'claim.untracked':
      return say`${actor} stopped tracking a claim.`;
    case 'comparison.requested':
      return say`${actor} asked for two claims to be compared.`;
    case 'document.added':
      return say`${actor} added a document for checks to search.`;
    case 'document.removed':
      return say`${actor} removed a document.`;
    case 'documents.granted':
      return say`${agent(facts.agentId)} ${facts.granted ? 'may now' : 'may no longer'} have the operator's documents searched.`;
    case 'concept.checked':
      return say`An OKF concept ${FOUND[facts.verdict]}.`;
    case 'webhook.created':
    case 'webhook.changed':
    case 'webhook.paused':
    case 'webhook.resumed':
    case 'webhook.deleted':
    case 'webhook.tested':
      return say`${actor} ${type.replace('webhook.', '')} a webhook.`;
    case 'webhook.rotated':
      return say`${actor} rotated a webhook's secret.`;
    case 'webhook.replayed':
      return say`${actor} had records sent to a webhook again.`;
    default:
      // A page that was loaded before an upgrade can meet a type that is newer than it.
      return say`${actor} recorded “${humanize(happening.type)}”.`;
  }
}

/** What a record says, from its public leaf alone. */
export const Sentence = ({ of }: { of: Happening }) => sentenceOf(of);
