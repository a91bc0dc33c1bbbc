import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { badInput, type Store } from '../store/index.js';
import {
  BLANK_PROFILE,
  editSection,
  parseProfile,
  type Profile,
  type Section,
} from './profile-text.js';

export const PROFILE_FILE = 'profile.md';

export function profileText(store: Store): string | undefined {
  const bytes = store.readBytes(PROFILE_FILE);
  const text = bytes && legacyHookDecode(bytes);
  // Saving it again would put the replacement character in the place of the person's letters.
  if (text?.includes('\ufffd'))
    throw badInput(`${store.path(PROFILE_FILE)} holds bytes that are not UTF-8: save it as UTF-8`);
  return text;
}

export function readProfile(store: Store): Profile | undefined {
  const text = profileText(store);
  return text === undefined ? undefined : parseProfile(text);
}

/** Resolves to false, having changed nothing, if there is a profile and `force` is not set. */
export function createProfile(store: Store, force: boolean): Promise<boolean> {
  return store.locked(PROFILE_FILE, () => {
    if (!force && store.readBytes(PROFILE_FILE)) return false;
    store.replace(PROFILE_FILE, BLANK_PROFILE);
    return true;
  });
}

/** `change` is given each section as it stands, and answers with what is to change in it, if anything. */
export function changeSections(
  store: Store,
  sections: readonly Section[],
  change: (now: Profile[Section], section: Section) => Partial<Profile[Section]> | undefined,
): Promise<Section[]> {
  return store.locked(PROFILE_FILE, () => {
    let text = profileText(store) ?? BLANK_PROFILE;
    const profile = parseProfile(text);
    const changed = sections.filter((section) => {
      const edit = change(profile[section], section);
      if (edit) text = editSection(text, section, edit);
      return edit;
    });
    store.replace(PROFILE_FILE, text);
    return changed;
  });
}
