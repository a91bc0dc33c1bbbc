import { Controller, Req } from '@nestjs/common';
import { receiptOf, writeOf, Writes, type Appended } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  agentWallet,
  capsRequest,
  challenge,
  challengeQuery,
  proveWalletRequest,
  readAnswer,
  writeAnswer,
  type AgentWallet,
  type CapsRequest,
  type ChallengeQuery,
  type ProveWalletRequest,
  type Written,
} from '#schemas';
import { Agents } from './agents.js';
import { CapSpending } from './cap-spending.js';
import { ProveWallet } from './prove-wallet.js';
import { WalletProofs } from './wallet-proofs.js';
import { checkedWallet } from './wallet.js';

@Controller()
export class WalletsController {
  constructor(
    private readonly writes: Writes,
    private readonly agents: Agents,
    private readonly proofs: WalletProofs,
  ) {}

  @Endpoint({
    name: 'agentWallet',
    route: 'GET /v1/agents/:id/wallet',
    summary: "An agent's proven wallet and its spending caps",
    access: 'public',
    idOf: 'agent',
    answer: readAnswer(agentWallet),
  })
  async get(@Req() { params }: ApiRequest): Promise<{ data: AgentWallet }> {
    return { data: await this.walletOf(params.id) };
  }

  @Endpoint({
    name: 'walletChallenge',
    route: 'GET /v1/agents/:id/challenge',
    summary: 'The message that a wallet signs to prove itself, or to link an identity that it owns',
    access: 'public',
    idOf: 'agent',
    query: challengeQuery,
    answer: readAnswer(challenge),
  })
  async challenge(
    @Req() { params, query }: ApiRequest<undefined, ChallengeQuery>,
  ): Promise<{ data: { message: string } }> {
    await this.agents.mustExist([params.id], () => 'id');
    const wallet = checkedWallet(query.wallet, 'wallet');
    return { data: { message: this.proofs.challenge(params.id, { ...query, wallet }) } };
  }

  @Endpoint({
    name: 'proveWallet',
    route: 'POST /v1/agents/:id/wallet',
    summary:
      'Prove the wallet that an agent is paid at, and pays from. Only the operator replaces it',
    access: ['admin', 'agent'],
    idOf: 'agent',
    body: proveWalletRequest,
    answer: writeAnswer(agentWallet),
  })
  async prove(@Req() request: ApiRequest<ProveWalletRequest>): Promise<Written<AgentWallet>> {
    const agentId = request.params.id;
    const command = new ProveWallet(writeOf(request), { ...request.body, agentId });
    return this.answer(agentId, await this.writes.run(command));
  }

  @Endpoint({
    name: 'capSpending',
    route: 'POST /v1/agents/:id/caps',
    summary: 'Cap what an agent may spend. Its own key can only tighten a cap',
    access: ['admin', 'agent'],
    idOf: 'agent',
    body: capsRequest,
    answer: writeAnswer(agentWallet),
  })
  async cap(@Req() request: ApiRequest<CapsRequest>): Promise<Written<AgentWallet>> {
    const agentId = request.params.id;
    const command = new CapSpending(writeOf(request), { ...request.body, agentId });
    return this.answer(agentId, await this.writes.run(command));
  }

  private async answer(id: string, appended: Appended): Promise<Written<AgentWallet>> {
    return { data: await this.walletOf(id, appended.record.version), receipt: receiptOf(appended) };
  }

  private async walletOf(id: string, version?: number): Promise<AgentWallet> {
    const { provenWallet, caps } = await this.agents.get(id, version);
    return { id, wallet: provenWallet, caps };
  }
}
