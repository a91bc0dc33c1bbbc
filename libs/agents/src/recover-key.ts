import { Injectable } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Address } from 'viem';
import {
  AlreadyReserved,
  Ledger,
  LogKeeper,
  reservationOf,
  WriteCommand,
  type Appended,
} from '#ledger';
import { Database, Problem } from '#platform';
import type { RecoverKeyRequest } from '#schemas';
import { Agents } from './agents.js';
import { recoveryChallengeOf } from './domain/challenge.js';
import { issuedDraft, type Issued } from './issue-key.js';
import { readKeys } from './list-keys.js';
import { WalletProofs } from './wallet-proofs.js';

@Injectable()
export class RecoveryChallenges {
  constructor(
    private readonly agents: Agents,
    private readonly keeper: LogKeeper,
    private readonly database: Database,
  ) {}

  async of(agentId: string): Promise<{ wallet: Address; message: string }> {
    const { provenWallet: wallet } = await this.agents.get(agentId);
    if (!wallet) {
      const detail = 'The agent has proven no wallet, so only the operator can issue it a key.';
      throw new Problem(409, 'no_proven_wallet', detail);
    }
    // A lost key still works. An agent with none that does has been shut out by the operator.
    const [newest] = (await readKeys(this.database, { agentId, revoked: false, limit: 1 })).data;
    if (!newest) {
      const detail = "The operator has revoked the agent's keys, and alone can issue it another.";
      throw new Problem(409, 'keys_revoked', detail);
    }
    const { origin } = this.keeper;
    return { wallet, message: recoveryChallengeOf({ origin, agentId, wallet, keyId: newest.id }) };
  }
}

export class RecoverKey extends WriteCommand<
  Issued,
  RecoverKeyRequest & { id: string; agentId: string }
> {}

@CommandHandler(RecoverKey)
export class RecoverKeyHandler implements ICommandHandler<RecoverKey> {
  constructor(
    private readonly ledger: Ledger,
    private readonly challenges: RecoveryChallenges,
    private readonly proofs: WalletProofs,
  ) {}

  async execute({
    write,
    body: { id, agentId, signature },
  }: RecoverKey): Promise<Appended<Issued>> {
    const { wallet, message } = await this.challenges.of(agentId);
    await this.proofs.mustSign(wallet, message, signature, `/v1/agents/${agentId}/recovery`);
    const once = reservationOf(`recovery by ${message}`);
    const draft = issuedDraft(id, { role: 'agent', agentId, recoveredBy: wallet });
    try {
      return await this.ledger.append(write, [draft], [once]);
    } catch (error) {
      if (!(error instanceof AlreadyReserved && error.key === once.key)) throw error;
      throw new Problem(409, 'already_recovered', 'That signature has been used. Sign anew.');
    }
  }
}
