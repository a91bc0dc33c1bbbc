import { Injectable } from '@nestjs/common';
import type { Address, Hex } from 'viem';
import { askChain, Chain } from '#chain';
import { LogKeeper } from '#ledger';
import { fieldProblem, Problem, type Caller } from '#platform';
import type { ChallengeQuery } from '#schemas';
import type { AgentDetails } from './agents.js';
import { challengeOf } from './domain/challenge.js';

/** Tells a wallet's word from an agent's claim about it. */
@Injectable()
export class WalletProofs {
  constructor(
    private readonly keeper: LogKeeper,
    private readonly chain: Chain,
  ) {}

  challenge(agentId: string, about: ChallengeQuery): string {
    return challengeOf({ ...about, agentId, origin: this.keeper.origin });
  }

  mustBeSigned(agentId: string, about: ChallengeQuery, signature: Hex): Promise<void> {
    const path = `/v1/agents/${agentId}/challenge`;
    return this.mustSign(about.wallet, this.challenge(agentId, about), signature, path);
  }

  /**
   * A key can be stolen, so alone it cannot send the agent's earnings, token or feedback to a wallet
   * of its choosing: the wallet that the agent has must sign too. The operator needs no such word.
   */
  async mustBeAgreed(
    caller: Caller,
    agent: AgentDetails & { id: string },
    about: ChallengeQuery,
    { signature, countersignature }: { signature: Hex; countersignature?: Hex },
  ): Promise<void> {
    const { id, name, wallet } = agent;
    if (caller.role === 'admin' || wallet === about.wallet) return;
    if (!wallet && name !== null) return;
    if (!wallet) {
      const detail = "The agent's registration was erased, so only the operator can do this.";
      throw new Problem(403, 'wallet_unknown', detail);
    }
    // A contract wallet may answer for the very signature of the wallet that owns it.
    const word = countersignature ?? signature;
    if (await askChain(this.chain.hasSigned(wallet, this.challenge(id, about), word))) return;
    const fault = `must be the same message, signed by the agent's wallet ${wallet}; or ask the operator`;
    throw fieldProblem(403, 'wallet_has_not_agreed', 'countersignature', fault);
  }

  /** `path` is where a caller gets the message. */
  async mustSign(wallet: Address, message: string, signature: Hex, path: string): Promise<void> {
    if (await askChain(this.chain.hasSigned(wallet, message, signature))) return;
    const fault = `is not ${wallet}'s signature of the message from GET ${path}`;
    throw fieldProblem(422, 'invalid_signature', 'signature', fault);
  }
}
