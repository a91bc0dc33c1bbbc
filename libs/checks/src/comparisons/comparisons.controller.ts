import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  compareRequest,
  comparisonView,
  readAnswer,
  waitQuery,
  writeAnswer,
  type CompareRequest,
  type ComparisonView,
  type WaitQuery,
  type Written,
} from '#schemas';
import { CompareClaims } from './compare-claims.js';
import { GetComparison } from './get-comparison.js';

@Controller()
export class ComparisonsController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
  ) {}

  @Endpoint({
    name: 'compareClaims',
    route: 'POST /v1/comparisons',
    summary: 'Check two claims by their evidence, and say which has the better',
    access: ['admin', 'agent'],
    query: waitQuery,
    body: compareRequest,
    answer: writeAnswer(comparisonView),
    otherAnswers: { 202: 'The checks are queued.' },
  })
  async compare(
    @Req() request: ApiRequest<CompareRequest, WaitQuery>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Written<ComparisonView>> {
    const { caller, body, query } = request;
    const appended = await this.writes.run(new CompareClaims(writeOf(request), body));
    const data = await this.queries.execute(
      new GetComparison(caller, appended.record.id, query.wait),
    );
    if (!data.outcome) reply.code(202);
    return { data, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'comparison',
    route: 'GET /v1/comparisons/:id',
    summary: 'Two checks, side by side',
    access: 'public',
    idOf: 'comparison',
    query: waitQuery,
    answer: readAnswer(comparisonView),
  })
  async get(
    @Req() { caller, params, query }: ApiRequest<undefined, WaitQuery>,
  ): Promise<{ data: ComparisonView }> {
    return { data: await this.queries.execute(new GetComparison(caller, params.id, query.wait)) };
  }
}
