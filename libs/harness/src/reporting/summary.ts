import { readConnection } from '../connection/index.js';
import { runsIn } from '../consent/index.js';
import { readLoop, statusOf } from '../learn/index.js';
import { allNotes } from '../memory/index.js';
import { readProfile, SECTIONS } from '../profile/index.js';
import type { Store } from '../store/index.js';
import { inspectOwnLog } from './inspect.js';

function tally<Item>(items: Iterable<Item>, labelOf: (item: Item) => string) {
  const counts: Record<string, number> = {};
  for (const item of items) {
    const label = labelOf(item);
    counts[label] = (counts[label] ?? 0) + 1;
  }
  return counts;
}

/** What may be shown to others: counts, and the sections of the profile that are marked as shared. */
export function summarise(store: Store) {
  const profile = readProfile(store);
  const shared = SECTIONS.filter((section) => profile?.[section].shared);
  const { entries, decisions, fault, ranDespiteDenial } = inspectOwnLog(store);
  const now = new Date();
  return {
    evidenceClass: 'self-reported',
    agentId: shared.includes('identity') ? readConnection(store)?.agentId : undefined,
    profile: Object.fromEntries(shared.map((section) => [section, profile?.[section].text ?? ''])),
    withheld: SECTIONS.filter((section) => !shared.includes(section)),
    notes: tally(allNotes(store), ({ provenance }) => provenance),
    lessons: tally(readLoop(store).lessons, (lesson) => statusOf(lesson, now)),
    commands: tally(runsIn(store).entries(), ({ verdict }) => verdict),
    guard: {
      log: fault ? 'broken' : entries === 0 ? 'empty' : 'intact',
      ...decisions,
      ranDespiteDenial: ranDespiteDenial.length,
    },
  };
}
