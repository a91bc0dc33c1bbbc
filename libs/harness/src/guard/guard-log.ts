import { hash } from 'node:crypto';
import { entriesIn, HarnessError, Journal, type Store } from '../store/index.js';
import type { Decision, Ruling } from './policy.js';

interface Call {
  tool: string;
  /** The host's id for the call, which ties its result to its decision. */
  callId?: string;
}

/** Arguments and results may hold secrets, so only their digests are kept. */
export type GuardEvent = Call &
  (
    | ({ kind: 'decision'; inputSha256: string } & Ruling)
    | { kind: 'answer'; answer: string }
    | { kind: 'result'; failed: boolean; resultSha256: string }
  );

export type GuardEntry = GuardEvent & {
  number: number;
  at: string;
  previous: string;
  hash: string;
};

export interface Head {
  entries: number;
  head: string;
}

export interface Inspection extends Head {
  /** Why the log cannot be believed. Its other figures then count what came before the fault. */
  fault?: string;
  decisions: Record<Decision, number>;
  results: number;
  /** The numbers of the entries that say a tool succeeded after it was denied. */
  ranDespiteDenial: number[];
}

const NO_ENTRY = '0'.repeat(64);

export const guardLogOf = (store: Store) => new Journal<GuardEntry>(store, 'guard.jsonl');

export const digestOf = (value: unknown) => hash('sha256', JSON.stringify(value ?? null));

export function record(store: Store, event: GuardEvent): Promise<GuardEntry> {
  const log = guardLogOf(store);
  return log.append(() => {
    const { number = 0, hash: previous = NO_ENTRY } = log.findLast() ?? {};
    const body = { number: number + 1, at: new Date().toISOString(), ...event, previous };
    return { ...body, hash: digestOf(body) };
  });
}

/** Follows the chain. It cannot show by itself that its end was not cut off or redone: `knownHeads` can. */
export function inspectLog(path: string, knownHeads: string[] = []): Inspection {
  const found: Inspection = {
    entries: 0,
    head: NO_ENTRY,
    decisions: { allow: 0, ask: 0, deny: 0 },
    results: 0,
    ranDespiteDenial: [],
  };
  const unmet = new Set(knownHeads);
  const denied = new Set<string | undefined>();
  try {
    for (const entry of entriesIn(path) as Iterable<unknown> as Iterable<GuardEntry>) {
      const { hash: claimed, ...body } = entry;
      const number = found.entries + 1;
      if (digestOf(body) !== claimed) return { ...found, fault: `entry ${number} was changed` };
      if (entry.previous !== found.head || entry.number !== number)
        return { ...found, fault: `entry ${number} does not follow from the one before` };
      [found.entries, found.head] = [number, claimed];
      unmet.delete(claimed);

      if (entry.kind === 'decision') {
        found.decisions[entry.decision]++;
        if (entry.decision === 'deny') denied.add(entry.callId);
        else denied.delete(entry.callId);
      } else if (entry.kind === 'result') {
        found.results++;
        if (entry.callId !== undefined && denied.has(entry.callId) && !entry.failed)
          found.ranDespiteDenial.push(number);
      }
    }
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    return { ...found, fault: error.message };
  }
  const [missing] = unmet;
  if (missing === undefined) return found;
  return { ...found, fault: `it once held the entry ${missing}, so it was cut short or redone` };
}
