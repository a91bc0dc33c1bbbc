import type { Receipt, SelfReportRequest } from '#schemas';
import { guardLogOf, inspectLog, type Inspection } from '../guard/index.js';
import { Journal, type Store } from '../store/index.js';

interface KeptReceipt {
  kind: SelfReportRequest['kind'];
  /** The id of a run, or the head of the guard's log. */
  of: string;
  receipt: Receipt;
}

export const receiptsIn = (store: Store) => new Journal<KeptReceipt>(store, 'receipts.jsonl');

/** The store's own log must still hold the head that it last reported, which covers all earlier ones. */
export function inspectOwnLog(store: Store, knownHeads: string[] = []): Inspection {
  const reported = receiptsIn(store).findLast(({ kind }) => kind === 'guard-log');
  return inspectLog(guardLogOf(store).path, reported ? [...knownHeads, reported.of] : knownHeads);
}
