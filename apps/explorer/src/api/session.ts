import type { Role } from '#schemas';
import { post } from './http.js';
import { queryClient, useRead } from './queries.js';

export interface Session {
  role: Role | 'anonymous';
  keyId?: string;
  agentId?: string;
}

export const useSession = () =>
  useRead<Session>('/session', {}, { staleTime: 30_000, refetchInterval: 60_000 });

export const useRole = () => useSession().data?.role ?? 'anonymous';

const tabs = new BroadcastChannel('counterfoil session');

/** Drops all that was read under another key, which may hold private content. */
export const forgetAnswers = () => queryClient.resetQueries();
tabs.addEventListener('message', () => void forgetAnswers());

async function changeSession(path: string, headers?: Record<string, string>): Promise<void> {
  await post(path, {}, headers);
  tabs.postMessage('changed');
  await forgetAnswers();
}

export function signIn(apiKey: string): Promise<void> {
  // A header holds bytes, and a configured admin key may be any text.
  const bytes = String.fromCharCode(...new TextEncoder().encode(apiKey));
  return changeSession('/sign-in', { authorization: `Bearer ${bytes}` });
}

export const signOut = () => changeSession('/sign-out');
