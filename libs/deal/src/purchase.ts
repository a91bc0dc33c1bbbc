import type { Leaf } from '#proof';
import type { EventOf, PurchaseEvent, PurchaseView, WithoutContent, WorkOutcome } from '#schemas';

type Entry<Event> = Pick<Leaf, 'id' | 'at'> & WithoutContent<Event>;

/** Everything about a purchase that its leaves tell. */
export type Purchase = Omit<PurchaseView, 'payload' | 'result'>;

function ordered({ at, facts }: Entry<EventOf<'purchase.ordered'>>): Purchase {
  const { purchaseId: id, network, escrow, vault, holdId, terms, ...deal } = facts;
  return {
    id,
    status: 'pending',
    ...deal,
    orderedAt: at,
    escrow: { network, escrow, vault, holdId, terms },
    hold: null,
    check: null,
    reviewBy: null,
    resolveBy: null,
    outcome: null,
    award: null,
    payout: null,
    endedAt: null,
    overturned: false,
    cancelledBecause: null,
    receipts: [],
  };
}

const decided = (outcome: WorkOutcome, award: string) => ({ outcome, award });

export const endOf = (toSeller: string) => (toSeller === '0' ? 'refunded' : 'settled');

function changesBy(entry: Entry<PurchaseEvent>, { amount, payout }: Purchase): Partial<Purchase> {
  switch (entry.type) {
    case 'purchase.ordered':
    case 'purchase.swept':
      return {};
    case 'purchase.escrowed': {
      const { txHash, fundingTxHash, deliverBy, reclaimableAt } = entry.facts;
      return { status: 'escrowed', hold: { txHash, fundingTxHash, deliverBy, reclaimableAt } };
    }
    case 'purchase.cancelled':
      return { status: 'cancelled', cancelledBecause: entry.facts.reason };
    case 'purchase.delivered': {
      const { checkId: id, verdict, outage } = entry.facts;
      const check = { id, verdict, outage };
      // NOT_CHECKED decides nothing: the seller may try again until the deadline.
      if (verdict === 'NOT_CHECKED') return { check };
      const passed = verdict === 'SUPPORTED';
      return { check, ...(passed ? decided('checked_out', amount) : decided('contradicted', '0')) };
    }
    case 'purchase.submitted':
      return { reviewBy: entry.facts.reviewBy };
    case 'purchase.disputed':
      return { resolveBy: entry.facts.resolveBy };
    case 'purchase.accepted':
      return decided('accepted', amount);
    case 'purchase.unreviewed':
      return decided('unreviewed', amount);
    case 'purchase.resolved':
      return decided('resolved', entry.facts.toSeller);
    case 'purchase.declined':
      return decided('declined', '0');
    case 'purchase.withdrawn':
      return decided('withdrawn', '0');
    case 'purchase.expired':
      return decided('expired', '0');
    case 'purchase.settled':
    case 'purchase.refunded': {
      const { toSeller, txHash, deferred } = entry.facts;
      return { status: endOf(toSeller), payout: { toSeller, txHash, deferred }, endedAt: entry.at };
    }
    case 'purchase.overturned':
      return { overturned: true };
    case 'purchase.claimed': {
      const { party } = entry.facts;
      return {
        payout: payout && { ...payout, deferred: payout.deferred.filter((each) => each !== party) },
      };
    }
    case 'purchase.corrected': {
      const { hold, payout } = entry.facts;
      return { hold, payout, ...(payout && { status: endOf(payout.toSeller) }) };
    }
  }
}

export function evolve(before: Purchase | null, entry: Entry<PurchaseEvent>): Purchase | null {
  const purchase = entry.type === 'purchase.ordered' ? ordered(entry) : before;
  if (!purchase) return null;
  return {
    ...purchase,
    ...changesBy(entry, purchase),
    receipts: [...purchase.receipts, { id: entry.id, type: entry.type }],
  };
}

export const isOpen = ({ status }: Purchase) => status === 'pending' || status === 'escrowed';

export const stateAfter = (entries: Entry<PurchaseEvent>[]) =>
  entries.reduce<Purchase | null>(evolve, null);
