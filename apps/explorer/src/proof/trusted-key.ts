import { useSyncExternalStore } from 'react';
import { parseVerifierKey } from '#proof';
import { useLog } from '../api/queries.js';

// Several ledgers may share one host, each under its own prefix.
const STORED_AS = `verifier key of ${new URL(document.baseURI).pathname}`;

function watchStorage(onChange: () => void) {
  addEventListener('storage', onChange);
  return () => removeEventListener('storage', onChange);
}

function storedKey(): string | null {
  try {
    return localStorage.getItem(STORED_AS);
  } catch {
    // A browser that blocks storage has pinned nothing.
    return null;
  }
}

export const usePinnedKey = () => useSyncExternalStore(watchStorage, storedKey);

export function pinKey(key: string | null): void {
  if (key === null) localStorage.removeItem(STORED_AS);
  else {
    parseVerifierKey(key);
    localStorage.setItem(STORED_AS, key);
  }
  dispatchEvent(new Event('storage'));
}

export interface TrustedKey {
  text: string;
  isPinned: boolean;
}

/** The key that the reader pinned or, failing that, the one that the server gives. */
export function useTrustedKey(): { key?: TrustedKey; error: Error | null; retry: () => void } {
  const pinned = usePinnedKey();
  const log = useLog();
  const text = pinned ?? log.data?.verifierKey;
  return {
    key: text === undefined ? undefined : { text, isPinned: pinned !== null },
    error: log.error,
    retry: () => void log.refetch(),
  };
}
