import { readLocalPolicy } from '../guard/index.js';
import { readLoop } from '../learn/index.js';
import { allNotes, valuesOf } from '../memory/index.js';
import { readProfile } from '../profile/index.js';
import type { Store } from '../store/index.js';
import { cargo, formatBundle } from './bundle.js';

export function exportBundle(store: Store) {
  const notes = allNotes(store);
  // Where a key's value stays behind, so do its older values: one of them would pass for current.
  const values = valuesOf(notes);
  const leaving = notes.filter(
    ({ key, doNotSend }) => !doNotSend && (key === undefined || !values.get(key)?.doNotSend),
  );
  const sections = Object.entries(readProfile(store) ?? {}).filter(([, { text }]) => text !== '');
  const carried = cargo.parse({
    ...readLoop(store),
    profile: Object.fromEntries(sections.map(([section, { text }]) => [section, text])),
    policy: readLocalPolicy(store),
    notes: leaving,
  });
  return {
    text: formatBundle(carried),
    counts: {
      sections: sections.length,
      lessons: carried.lessons.length,
      notes: leaving.length,
      notesLeftBehind: notes.length - leaving.length,
    },
  };
}
