import { Controller, Header, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { writeOf, Writes, writtenJson } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  agentProfile,
  agentProfileQuery,
  ratingBatchRequest,
  ratingRequest,
  readAnswer,
  recordedBatch,
  recordedRating,
  writeAnswer,
  type AgentProfile,
  type AgentProfileQuery,
  type RatingBatchRequest,
  type RatingRequest,
  type RecordedBatch,
  type RecordedRating,
} from '#schemas';
import { GetAgentProfile } from './get-agent-profile.js';
import { RateAgents } from './rate-agents.js';

@Controller()
export class ReputationController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
  ) {}

  @Endpoint({
    name: 'rateAgent',
    route: 'POST /v1/reputation-events',
    summary: 'Record a rating of one agent by another',
    access: ['admin', 'agent'],
    body: ratingRequest,
    answer: writeAnswer(recordedRating),
  })
  @Header('content-type', 'application/json; charset=utf-8')
  async rate(@Req() request: ApiRequest<RatingRequest>): Promise<string> {
    const appended = await this.writes.run(new RateAgents(writeOf(request), request.body));
    const { id, at, facts } = appended.record;
    return writtenJson({ id, at, ...facts } satisfies RecordedRating, appended);
  }

  @Endpoint({
    name: 'rateAgents',
    route: 'POST /v1/reputation-events/batch',
    summary: 'Record up to 1,000 ratings, all or none',
    access: ['admin', 'agent'],
    body: ratingBatchRequest,
    allowsLargeBody: () => true,
    answer: recordedBatch,
    inBulk: true,
  })
  async rateInBatch(@Req() request: ApiRequest<RatingBatchRequest>): Promise<RecordedBatch> {
    const { records, checkpoint } = await this.writes.run(
      new RateAgents(writeOf(request), request.body),
    );
    return { data: records.map(({ id, index }) => ({ id, index })), checkpoint };
  }

  @Endpoint({
    name: 'agent',
    route: 'GET /v1/agents/:id',
    summary: 'An agent, with its RepID and identity',
    access: 'public',
    idOf: 'agent',
    query: agentProfileQuery,
    answer: readAnswer(agentProfile),
  })
  async profile(
    @Req() { params, query }: ApiRequest<undefined, AgentProfileQuery>,
  ): Promise<{ data: AgentProfile }> {
    return { data: await this.queries.execute(new GetAgentProfile(params.id, query)) };
  }
}
