import type { Entry } from '#ledger';
import type { CheckEvent, EventOf, TrackedClaim, TrackedReading, TrackingEvent } from '#schemas';

export type TrackedEntry = Entry<TrackingEvent | EventOf<'check.finished'>>;

export interface Tracked extends Omit<TrackedClaim, 'text'> {
  index: number;
  /** How many records its stream holds. */
  version: number;
  /** When a worker next has something to record: a finished check's reading, or a new check. */
  dueAt: string | null;
}

export const trackedIdOf = (entry: TrackedEntry): string | undefined =>
  entry.type === 'claim.tracked' ? entry.id : entry.facts.trackedId;

export function readingOf({ at, facts }: Entry<EventOf<'claim.rechecked'>>): TrackedReading {
  const { checkId, verdict, truth, outage, changed } = facts;
  return { at, checkId, verdict, truth, outage, changed };
}

const next = (at: string | null) => ({ dueAt: at, nextCheckAt: at });

export function evolve(claim: Tracked | undefined, entry: TrackedEntry): Tracked | undefined {
  if (entry.type === 'claim.tracked') {
    const { id, at, index, facts } = entry;
    const fresh = { status: 'tracked' as const, latest: null, runningCheckId: null, version: 1 };
    return { id, at, index, ...facts, ...fresh, ...next(null) };
  }
  if (claim?.status !== 'tracked') return claim;
  if (entry.type === 'check.finished') return { ...claim, dueAt: entry.at };
  const grown = { ...claim, version: claim.version + 1 };
  switch (entry.type) {
    case 'claim.queued':
      return { ...grown, ...next(null), runningCheckId: entry.facts.checkId };
    case 'claim.postponed':
      return { ...grown, ...next(entry.facts.until) };
    case 'claim.rechecked': {
      const dueAt = new Date(Date.parse(entry.at) + claim.everySeconds * 1000).toISOString();
      const latest = entry.facts.outage ? claim.latest : readingOf(entry);
      return { ...grown, ...next(dueAt), runningCheckId: null, latest };
    }
    case 'claim.changed':
      return grown;
    case 'claim.untracked':
      return { ...grown, ...next(null), runningCheckId: null, status: 'stopped' };
  }
}

export const subjectOf = ({ id, agentId }: Pick<Tracked, 'id' | 'agentId'>) => ({
  trackedId: id,
  agentId,
});

/** An outage is kept in the history, but is no change of verdict, and nor is the recovery from one. */
export function decideReading(
  claim: Tracked,
  { id: checkId, facts: { verdict, truth } }: Entry<CheckEvent>,
  outage: boolean,
): TrackingEvent[] {
  const from = claim.latest?.verdict ?? verdict;
  const changed = !outage && from !== verdict;
  const about = { ...subjectOf(claim), checkId };
  const facts = { ...about, verdict, truth, outage, changed };
  const events: TrackingEvent[] = [{ type: 'claim.rechecked', facts, content: {} }];
  if (changed)
    events.push({ type: 'claim.changed', facts: { ...about, from, to: verdict }, content: {} });
  return events;
}
