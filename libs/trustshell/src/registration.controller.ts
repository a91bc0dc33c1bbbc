import { Controller, Req } from '@nestjs/common';
import { KeyIssuer, RegisterAgent } from '#agents';
import { newId, receiptOf, writeOf } from '#ledger';
import { apiKeyOf, Endpoint, type ApiRequest } from '#platform';
import { STARTING_SCORE, tierOf } from '#repid';
import type { RegisterAgentRequest } from '#schemas';
import {
  anyRequest,
  humanRegistration,
  registerRequest,
  registration,
  type HumanRegistration,
  type RegisterRequest,
  type Registration,
} from './shapes.js';

const tier = tierOf(STARTING_SCORE);

@Controller()
export class RegistrationController {
  constructor(private readonly issuer: KeyIssuer) {}

  @Endpoint({
    name: 'trustshellRegister',
    route: 'POST /api/v1/agents/register',
    summary: 'TrustShell: register an agent and get its key',
    access: 'public',
    body: registerRequest,
    answer: registration,
  })
  async register(@Req() request: ApiRequest<RegisterRequest>): Promise<Registration> {
    const { agent_name: name, wallet_address: wallet } = request.body;
    const { id, apiKey, receipt } = await this.add(request, { name, ...(wallet && { wallet }) });
    const standing = { repid: STARTING_SCORE, tier, erc8004_token_id: null };
    return { agent_id: id, api_key: apiKey, ...standing, receipt };
  }

  @Endpoint({
    name: 'trustshellRegisterHuman',
    route: 'POST /api/v1/agents/human',
    summary: 'TrustShell: register an agent under a random name',
    access: 'public',
    body: anyRequest,
    answer: humanRegistration,
  })
  async registerHuman(@Req() request: ApiRequest): Promise<HumanRegistration> {
    const { id, apiKey, receipt } = await this.add(request, { name: `anonymous-${newId()}` });
    return { agentId: id, privateId: apiKey, repId: STARTING_SCORE, tier, receipt };
  }

  private async add(request: ApiRequest, agent: RegisterAgentRequest) {
    const id = newId();
    const { appended, apiKey } = await this.issuer.run(
      new RegisterAgent(writeOf(request), { id, ...agent }),
      { role: 'agent', agentId: id },
      apiKeyOf(request),
    );
    return { id: appended.record.id, apiKey, receipt: receiptOf(appended) };
  }
}
