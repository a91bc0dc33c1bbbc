import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Streams, WriteCommand, type Appended } from '#ledger';
import { speakingFor } from '#platform';
import { streamOf, type AgentEvent, type ProveWalletRequest } from '#schemas';
import { agentAggregate, Agents } from './agents.js';
import { decideWalletProof } from './domain/agent.js';
import { WalletProofs } from './wallet-proofs.js';
import { checkedWallet } from './wallet.js';

export class ProveWallet extends WriteCommand<
  AgentEvent,
  ProveWalletRequest & { agentId: string }
> {}

@CommandHandler(ProveWallet)
export class ProveWalletHandler implements ICommandHandler<ProveWallet> {
  constructor(
    private readonly streams: Streams,
    private readonly agents: Agents,
    private readonly proofs: WalletProofs,
  ) {}

  async execute({ write, body }: ProveWallet): Promise<Appended<AgentEvent>> {
    const { agentId, signature } = body;
    speakingFor(write.caller, agentId, 'id');
    const wallet = checkedWallet(body.wallet, 'wallet');
    await this.proofs.mustBeSigned(agentId, { wallet }, signature);
    const before = await this.agents.get(agentId);
    // Once a wallet is proven, no countersignature replaces it.
    if (!before.provenWallet)
      await this.proofs.mustBeAgreed(write.caller, { ...before, id: agentId }, { wallet }, body);
    const appended = await this.streams.decide(write, agentAggregate, agentId, (agent) =>
      decideWalletProof(agent, { agentId, wallet, byOperator: write.caller.role === 'admin' }),
    );
    return appended ?? this.streams.earlier(streamOf.agent(agentId), 'wallet.proven');
  }
}
