import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { newId, receiptOf, writeOf, Writes } from '#ledger';
import { apiKeyOf, Endpoint, type ApiRequest } from '#platform';
import {
  agentIdentity,
  emptyRequest,
  jsonObject,
  linkIdentityRequest,
  registerAgentRequest,
  registeredAgent,
  vouchedAgent,
  writeAnswer,
  type AgentIdentity,
  type LinkIdentityRequest,
  type RegisterAgentRequest,
  type RegisteredAgent,
  type VouchedAgent,
  type Written,
} from '#schemas';
import { Agents } from './agents.js';
import { KeyIssuer } from './key-issuer.js';
import { LinkIdentity } from './link-identity.js';
import { RegisterAgent } from './register-agent.js';
import { GetRegistrationFile } from './registration-file.js';
import { RequestIdentity } from './request-identity.js';
import { VouchForAgent } from './vouch-for-agent.js';
import { WithdrawVouch } from './withdraw-vouch.js';

@Controller()
export class AgentsController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
    private readonly issuer: KeyIssuer,
    private readonly agents: Agents,
  ) {}

  @Endpoint({
    name: 'registerAgent',
    route: 'POST /v1/agents',
    summary: 'Register an agent and get its key',
    access: 'public',
    body: registerAgentRequest,
    answer: writeAnswer(registeredAgent),
  })
  async register(
    @Req() request: ApiRequest<RegisterAgentRequest>,
  ): Promise<Written<RegisteredAgent>> {
    const id = newId();
    const command = new RegisterAgent(writeOf(request), { id, ...request.body });
    const { appended, apiKey } = await this.issuer.run(
      command,
      { role: 'agent', agentId: id },
      apiKeyOf(request),
    );
    return { data: { id: appended.record.id, apiKey }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'vouchForAgent',
    route: 'POST /v1/agents/:id/vouch',
    summary: 'Vouch for an agent, so that its purchases and ratings carry weight',
    access: ['admin'],
    idOf: 'agent',
    body: emptyRequest,
    answer: writeAnswer(vouchedAgent),
  })
  async vouch(@Req() request: ApiRequest): Promise<Written<VouchedAgent>> {
    const { id } = request.params;
    const appended = await this.writes.run(new VouchForAgent(writeOf(request), { agentId: id }));
    return { data: { id, vouched: true }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'withdrawVouch',
    route: 'POST /v1/agents/:id/unvouch',
    summary: 'Withdraw a vouch',
    access: ['admin'],
    idOf: 'agent',
    body: emptyRequest,
    answer: writeAnswer(vouchedAgent),
  })
  async unvouch(@Req() request: ApiRequest): Promise<Written<VouchedAgent>> {
    const { id } = request.params;
    const appended = await this.writes.run(new WithdrawVouch(writeOf(request), { agentId: id }));
    return { data: { id, vouched: false }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'requestIdentity',
    route: 'POST /v1/agents/:id/identity',
    summary: "Ask for an agent's ERC-8004 identity to be minted",
    access: ['admin', 'agent'],
    idOf: 'agent',
    body: emptyRequest,
    answer: writeAnswer(agentIdentity),
    otherAnswers: { 202: 'Recorded. A worker will mint it.' },
  })
  async requestIdentity(
    @Req() request: ApiRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Written<AgentIdentity>> {
    const { id } = request.params;
    const appended = await this.writes.run(new RequestIdentity(writeOf(request), { agentId: id }));
    const { identity } = await this.agents.get(id);
    if (identity.status === 'PENDING') reply.code(202);
    return { data: { id, identity }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'linkIdentity',
    route: 'POST /v1/agents/:id/identity/link',
    summary: "Link an ERC-8004 identity that the agent already has, by its owner's signature",
    access: ['admin', 'agent'],
    idOf: 'agent',
    body: linkIdentityRequest,
    answer: writeAnswer(agentIdentity),
  })
  async linkIdentity(
    @Req() request: ApiRequest<LinkIdentityRequest>,
  ): Promise<Written<AgentIdentity>> {
    const { id } = request.params;
    const appended = await this.writes.run(
      new LinkIdentity(writeOf(request), { ...request.body, agentId: id }),
    );
    const { identity } = await this.agents.get(id);
    return { data: { id, identity }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'agentRegistration',
    route: 'GET /v1/agents/:id/registration',
    summary: "An agent's ERC-8004 registration file",
    access: 'public',
    idOf: 'agent',
    answer: jsonObject,
  })
  registration(@Req() { params }: ApiRequest): Promise<object> {
    return this.queries.execute(new GetRegistrationFile(params.id));
  }
}
