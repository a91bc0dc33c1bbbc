import { evolve, isOpen, type Purchase } from '#deal';
import type { Entry } from '#ledger';
import type { Erasure, PurchaseEvent } from '#schemas';

const isPurchaseEvent = (entry: Entry): entry is Entry & Entry<PurchaseEvent> =>
  entry.type.startsWith('purchase.');

/** The purchase whose order, work or check this record is. A rating that only cites one is not part of it. */
function purchaseOf(entry: Entry): string | undefined {
  const { type, facts } = entry;
  const isPart = isPurchaseEvent(entry) || type === 'check.recorded' || type === 'order.drafted';
  return isPart && 'purchaseId' in facts ? String(facts.purchaseId) : undefined;
}

/** A queued check's request and steps share its stream, which is named for it. */
const checkOf = ({ stream }: Entry) => /^check\/(.+)/.exec(stream)?.[1];

/** The records of a purchase or of a check quote one another, so erasing one means erasing them all. */
export function erasureOfRecord(entry: Entry): Erasure {
  const purchaseId = purchaseOf(entry);
  return purchaseId
    ? { of: 'purchase', subjectId: purchaseId }
    : { of: 'record', subjectId: checkOf(entry) ?? entry.id };
}

/** Decides, for records met in log order, which ones an erasure reaches. */
export class Reach {
  /** A purchase that is still open needs its order, or its seller could not deliver and would be marked down. */
  readonly openPurchases = new Map<string, Purchase>();
  /** A check that is still running would record its claim again. */
  readonly runningChecks = new Set<string>();
  /** Each copies its text into every check that it queues. */
  readonly trackedClaims = new Set<string>();
  private readonly purchases = new Set<string>();

  constructor(private readonly erasure: Erasure) {}

  includes(entry: Entry): boolean {
    const { of, subjectId } = this.erasure;
    // A registration is the new agent's, whoever's key it was sent with.
    if (entry.type === 'agent.registered') return entry.id === subjectId;
    const purchaseId = purchaseOf(entry);
    if (!purchaseId) {
      const isReached =
        of === 'agent' ? involves(entry, subjectId) : of === 'record' && isPartOf(entry, subjectId);
      if (isReached && entry.type === 'claim.tracked') this.trackedClaims.add(entry.id);
      if (isReached || entry.type === 'check.finished') this.noteProgress(entry);
      return isReached;
    }

    if (
      (entry.type === 'purchase.ordered' || entry.type === 'order.drafted') &&
      (of === 'agent' ? involves(entry, subjectId) : purchaseId === subjectId)
    ) {
      this.purchases.add(purchaseId);
    }
    if (!this.purchases.has(purchaseId)) return false;
    if (isPurchaseEvent(entry)) this.follow(purchaseId, entry);
    return true;
  }

  /** Whether a check may have copied what was reached into records after the erasure's own. */
  get mayHaveCopies(): boolean {
    return this.runningChecks.size + this.trackedClaims.size > 0;
  }

  /** For the records after the erasure's own. */
  includesCopy(entry: Entry): boolean {
    const isCopy =
      this.runningChecks.has(entry.stream) ||
      ('trackedId' in entry.facts && this.trackedClaims.has(String(entry.facts.trackedId)));
    if (isCopy) this.noteProgress(entry);
    return isCopy;
  }

  private noteProgress({ type, stream }: Entry): void {
    if (type === 'check.requested') this.runningChecks.add(stream);
    if (type === 'check.finished') this.runningChecks.delete(stream);
  }

  private follow(id: string, entry: Entry<PurchaseEvent>): void {
    const purchase = evolve(this.openPurchases.get(id) ?? null, entry);
    if (purchase && isOpen(purchase)) this.openPurchases.set(id, purchase);
    else this.openPurchases.delete(id);
  }
}

export const involves = ({ actor, facts }: Entry, agentId: string) =>
  actor === agentId || Object.values(facts).includes(agentId);

/** The record itself, a step of the check that it is, or a check of the tracked claim that it is. */
const isPartOf = (entry: Entry, id: string) =>
  entry.id === id ||
  checkOf(entry) === id ||
  ('trackedId' in entry.facts && entry.facts.trackedId === id);
