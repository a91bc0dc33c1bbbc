import { Controller, Req } from '@nestjs/common';
import { Agents } from '#agents';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  readAnswer,
  repositoryGrant,
  writeAnswer,
  type RepositoryGrant,
  type Written,
} from '#schemas';
import { GrantRepositories } from './grant-repositories.js';
import { Grants } from './grants.js';

@Controller()
export class GrantsController {
  constructor(
    private readonly writes: Writes,
    private readonly agents: Agents,
    private readonly grants: Grants,
  ) {}

  @Endpoint({
    name: 'grantRepositories',
    route: 'POST /v1/agents/:id/repositories',
    summary: 'Set the private repositories whose runs an agent may have checked',
    access: ['admin'],
    idOf: 'agent',
    body: repositoryGrant,
    answer: writeAnswer(repositoryGrant),
  })
  async grant(@Req() request: ApiRequest<RepositoryGrant>): Promise<Written<RepositoryGrant>> {
    const { body, params } = request;
    const command = new GrantRepositories(writeOf(request), { ...body, agentId: params.id });
    return { data: body, receipt: receiptOf(await this.writes.run(command)) };
  }

  @Endpoint({
    name: 'agentRepositories',
    route: 'GET /v1/agents/:id/repositories',
    summary: 'The private repositories whose runs an agent may have checked',
    access: ['admin', 'read-only'],
    idOf: 'agent',
    answer: readAnswer(repositoryGrant),
  })
  async list(@Req() { params }: ApiRequest): Promise<{ data: RepositoryGrant }> {
    await this.agents.mustExist([params.id], () => 'id');
    return { data: { repositories: await this.grants.of(params.id) } };
  }
}
