import type { Decision, Recorded } from '#ledger';
import { DEFAULT_COPY_SECONDS, type ToolGrant, type ToolGrantEvent } from '#schemas';

export type Grant = Omit<ToolGrant, 'agentId'>;

export const noGrant: Grant = {
  status: 'none',
  role: null,
  tools: [],
  ask: [],
  copySeconds: DEFAULT_COPY_SECONDS,
};

export function evolve(grant: Grant, record: Recorded<ToolGrantEvent>): Grant {
  const revoked = { ...noGrant, status: 'revoked' as const, copySeconds: grant.copySeconds };
  if (record.type === 'tools.revoked') return revoked;
  const { copySeconds } = record.facts;
  // Without its content, which may have been erased, a grant allows nothing.
  if (!record.content) return { ...revoked, copySeconds };
  return { status: 'granted', ...record.content.value, copySeconds };
}

/** An agent that was never granted anything runs on its local policy, which revoking ends too. */
export function decideRevoke(
  last: ToolGrantEvent['type'] | null,
  agentId: string,
): Decision<ToolGrantEvent, never> {
  if (last === 'tools.revoked') return { ok: true, events: [] };
  return { ok: true, events: [{ type: 'tools.revoked', facts: { agentId }, content: {} }] };
}
