import { Controller, Req } from '@nestjs/common';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, isOperator, speakingFor, type ApiRequest } from '#platform';
import {
  emptyRequest,
  grantToolsRequest,
  readAnswer,
  selfReport,
  selfReportRequest,
  signedToolGrant,
  toolGrant,
  writeAnswer,
  type GrantToolsRequest,
  type SelfReport,
  type SelfReportRequest,
  type SignedToolGrant,
  type ToolGrant,
  type Written,
} from '#schemas';
import { GrantTools, RevokeTools } from './change-grant.js';
import { ReportOutcome } from './report-outcome.js';
import { ToolGrants } from './tool-grants.js';

const revocation = toolGrant.pick({ agentId: true, status: true });

/** An agent may read its own grant only. */
function readableAgent({ caller, params }: ApiRequest): string {
  if (!isOperator(caller)) speakingFor(caller, params.id, 'id');
  return params.id;
}

@Controller()
export class ToolGrantsController {
  constructor(
    private readonly writes: Writes,
    private readonly grants: ToolGrants,
  ) {}

  @Endpoint({
    name: 'grantTools',
    route: 'POST /v1/agents/:id/tools',
    summary: "Set an agent's role, and the tools that its guard lets it call",
    access: ['admin'],
    idOf: 'agent',
    body: grantToolsRequest,
    answer: writeAnswer(toolGrant),
  })
  async grant(@Req() request: ApiRequest<GrantToolsRequest>): Promise<Written<ToolGrant>> {
    const grant = { agentId: request.params.id, ...request.body };
    const appended = await this.writes.run(new GrantTools(writeOf(request), grant));
    return { data: { ...grant, status: 'granted' }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'revokeTools',
    route: 'POST /v1/agents/:id/tools/revoke',
    summary: "Have an agent's guard deny every tool",
    access: ['admin'],
    idOf: 'agent',
    body: emptyRequest,
    answer: writeAnswer(revocation),
  })
  async revoke(
    @Req() request: ApiRequest,
  ): Promise<Written<Pick<ToolGrant, 'agentId' | 'status'>>> {
    const agentId = request.params.id;
    const appended = await this.writes.run(new RevokeTools(writeOf(request), { agentId }));
    return { data: { agentId, status: 'revoked' }, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'agentTools',
    route: 'GET /v1/agents/:id/tools',
    summary: "An agent's role and tools, as they stand",
    access: ['admin', 'read-only', 'agent'],
    idOf: 'agent',
    answer: readAnswer(toolGrant),
  })
  async read(@Req() request: ApiRequest): Promise<{ data: ToolGrant }> {
    return { data: await this.grants.of(readableAgent(request)) };
  }

  @Endpoint({
    name: 'signedAgentTools',
    route: 'GET /v1/agents/:id/tools/signed',
    summary: 'The same as a signed copy that soon expires, for a guard to check offline',
    access: ['agent'],
    idOf: 'agent',
    answer: readAnswer(signedToolGrant),
  })
  async copy(@Req() request: ApiRequest): Promise<{ data: SignedToolGrant }> {
    return { data: await this.grants.signedCopy(readableAgent(request)) };
  }

  @Endpoint({
    name: 'reportOutcome',
    route: 'POST /v1/self-reports',
    summary: "Record an agent's own word about its machine. It earns no RepID and moves no money",
    access: ['agent'],
    body: selfReportRequest,
    answer: writeAnswer(selfReport),
  })
  async report(@Req() request: ApiRequest<SelfReportRequest>): Promise<Written<SelfReport>> {
    const appended = await this.writes.run(new ReportOutcome(writeOf(request), request.body));
    const { id, facts } = appended.record;
    return { data: { id, ...facts }, receipt: receiptOf(appended) };
  }
}
