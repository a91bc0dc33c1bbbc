import { Injectable } from '@nestjs/common';
import type { Address, Hex } from 'viem';
import { askChain, Chain } from '#chain';
import { LogKeeper } from '#ledger';
import { fieldProblem } from '#platform';
import type { ChallengeQuery } from '#schemas';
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

  /** `path` is where a caller gets the message. */
  async mustSign(wallet: Address, message: string, signature: Hex, path: string): Promise<void> {
    if (await askChain(this.chain.hasSigned(wallet, message, signature))) return;
    const fault = `is not ${wallet}'s signature of the message from GET ${path}`;
    throw fieldProblem(422, 'invalid_signature', 'signature', fault);
  }
}
