import type { Caller } from '#platform';

/** Null without a key, and for the first admin key, which is changed in the settings instead. */
export const revocableKeyOf = (caller: Caller) =>
  'keyId' in caller && caller.keyId !== 'root' ? caller.keyId : null;
