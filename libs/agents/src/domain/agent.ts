import type { Address } from 'viem';
import type { Decision, Entry } from '#ledger';
import type { AgentEvent, CapsRequest, EventOf, Identity, SpendingCaps } from '#schemas';

export type Agent = {
  registeredAt: string;
  vouched: boolean;
  identity: Identity;
  /** The operator holds a token that it minted until the agent has proven a wallet to send it to. */
  tokenInCustody: boolean;
  provenWallet: Address | null;
  caps: SpendingCaps;
} | null;

export type AgentRefusal =
  'not_vouched' | 'no_vouch_to_withdraw' | 'has_identity' | 'cap_raised' | 'wallet_fixed';
type AgentDecision = Decision<AgentEvent, AgentRefusal>;

const NOTHING_NEW: AgentDecision = { ok: true, events: [] };
const NOT_FOUND: AgentDecision = { ok: false, refusal: 'not_found' };

const record = (event: AgentEvent): AgentDecision => ({ ok: true, events: [event] });

export function evolve(agent: Agent, entry: Entry<AgentEvent>): Agent {
  if (entry.type === 'agent.registered') {
    return {
      registeredAt: entry.at,
      vouched: false,
      identity: { status: 'NOT_MINTED' },
      tokenInCustody: false,
      provenWallet: null,
      caps: { perPurchase: null, perDay: null },
    };
  }
  if (!agent) return null;
  switch (entry.type) {
    case 'agent.vouched':
    case 'agent.unvouched':
      return { ...agent, vouched: entry.type === 'agent.vouched' };
    case 'agent.capped': {
      const { perPurchase, perDay } = entry.facts;
      return { ...agent, caps: { perPurchase, perDay } };
    }
    case 'wallet.proven':
      return { ...agent, provenWallet: entry.facts.wallet };
    case 'identity.requested':
      return { ...agent, identity: { status: 'PENDING' } };
    case 'identity.minted':
    case 'identity.linked': {
      const { network, registry, tokenId, owner } = entry.facts;
      const txHash = entry.type === 'identity.minted' ? entry.facts.txHash : null;
      const identity = { status: 'MINTED', network, registry, tokenId, owner, txHash } as const;
      return { ...agent, identity, tokenInCustody: txHash !== null };
    }
    case 'identity.transferred': {
      const { identity } = agent;
      if (identity.status !== 'MINTED') return agent;
      return {
        ...agent,
        identity: { ...identity, owner: entry.facts.owner },
        tokenInCustody: false,
      };
    }
  }
}

export function decideVouch(agent: Agent, agentId: string): AgentDecision {
  if (!agent) return NOT_FOUND;
  if (agent.vouched) return NOTHING_NEW;
  return record({ type: 'agent.vouched', facts: { agentId }, content: {} });
}

export function decideUnvouch(agent: Agent, agentId: string): AgentDecision {
  if (!agent) return NOT_FOUND;
  if (!agent.vouched) return { ok: false, refusal: 'no_vouch_to_withdraw' };
  return record({ type: 'agent.unvouched', facts: { agentId }, content: {} });
}

const loosens = (from: string | null, to: string | null) =>
  from !== null && (to === null || BigInt(to) > BigInt(from));

/** A cap guards against the agent's own key, so that key can only tighten it. */
export function decideCaps(
  agent: Agent,
  { agentId, byOperator, ...asked }: CapsRequest & { agentId: string; byOperator: boolean },
): AgentDecision {
  if (!agent) return NOT_FOUND;
  const { caps } = agent;
  const { perPurchase = caps.perPurchase, perDay = caps.perDay } = asked;
  if (!byOperator && (loosens(caps.perPurchase, perPurchase) || loosens(caps.perDay, perDay)))
    return { ok: false, refusal: 'cap_raised' };
  return record({ type: 'agent.capped', facts: { agentId, perPurchase, perDay }, content: {} });
}

/** A proven wallet is paid, and can take the agent back from a stolen key, so no key of its own replaces it. */
export function decideWalletProof(
  agent: Agent,
  { byOperator, ...facts }: EventOf<'wallet.proven'>['facts'] & { byOperator: boolean },
): AgentDecision {
  if (!agent) return NOT_FOUND;
  if (agent.provenWallet === facts.wallet) return NOTHING_NEW;
  if (agent.provenWallet && !byOperator) return { ok: false, refusal: 'wallet_fixed' };
  return record({ type: 'wallet.proven', facts, content: {} });
}

export function decideIdentityRequest(
  agent: Agent,
  { agentId, byOperator }: { agentId: string; byOperator: boolean },
): AgentDecision {
  if (!agent) return NOT_FOUND;
  const { identity } = agent;
  if (identity.status === 'MINTED' && !identity.txHash)
    return { ok: false, refusal: 'has_identity' };
  if (identity.status !== 'NOT_MINTED') return NOTHING_NEW;
  // Anyone can get an agent key, and a mint spends the operator's gas.
  if (!byOperator && !agent.vouched) return { ok: false, refusal: 'not_vouched' };
  return record({ type: 'identity.requested', facts: { agentId }, content: {} });
}

/** An agent keeps its one token for good, or it could leave bad feedback behind. */
export function decideLink(
  agent: Agent,
  facts: EventOf<'identity.linked'>['facts'],
): AgentDecision {
  if (!agent) return NOT_FOUND;
  const { identity } = agent;
  if (identity.status === 'NOT_MINTED')
    return record({ type: 'identity.linked', facts, content: {} });
  const isRepeat =
    identity.status === 'MINTED' && !identity.txHash && identity.tokenId === facts.tokenId;
  return isRepeat ? NOTHING_NEW : { ok: false, refusal: 'has_identity' };
}

/** Also corrects a mint to which a reorg has given another token or transaction. */
export function decideMinted(
  agent: Agent,
  facts: EventOf<'identity.minted'>['facts'],
): AgentDecision {
  if (!agent) return NOT_FOUND;
  const { identity } = agent;
  const isKnown =
    identity.status === 'MINTED' &&
    identity.tokenId === facts.tokenId &&
    identity.txHash === facts.txHash;
  return isKnown ? NOTHING_NEW : record({ type: 'identity.minted', facts, content: {} });
}

export function decideHandedOver(
  agent: Agent,
  facts: EventOf<'identity.transferred'>['facts'],
): AgentDecision {
  return agent?.tokenInCustody
    ? record({ type: 'identity.transferred', facts, content: {} })
    : NOTHING_NEW;
}
