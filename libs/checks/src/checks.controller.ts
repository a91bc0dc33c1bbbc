import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  checkRequest,
  checksQuery,
  checkSummary,
  checkView,
  pageAnswer,
  readAnswer,
  writeAnswer,
  type CheckRequest,
  type ChecksQuery,
  type CheckSummary,
  type CheckView,
  type Page,
  type Written,
} from '#schemas';
import { GetCheck, viewOf } from './get-check.js';
import { ListChecks } from './list-checks.js';
import { RunCheck } from './run-check.js';

@Controller()
export class ChecksController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
  ) {}

  @Endpoint({
    name: 'runCheck',
    route: 'POST /v1/checks',
    summary: 'Check a claim and record the verdict',
    access: ['admin', 'agent'],
    body: checkRequest,
    allowsLargeBody: (body) => typeof body === 'object' && body !== null && 'source' in body,
    answer: writeAnswer(checkView),
  })
  async run(@Req() request: ApiRequest<CheckRequest>): Promise<Written<CheckView>> {
    const appended = await this.writes.run(new RunCheck(writeOf(request), request.body));
    return { data: viewOf(appended.record), receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'checks',
    route: 'GET /v1/checks',
    summary: 'List verdicts, newest first',
    access: 'public',
    query: checksQuery,
    answer: pageAnswer(checkSummary),
  })
  list(@Req() { query }: ApiRequest<undefined, ChecksQuery>): Promise<Page<CheckSummary>> {
    return this.queries.execute(new ListChecks(query));
  }

  @Endpoint({
    name: 'check',
    route: 'GET /v1/checks/:id',
    summary: 'A check and, for those who may read them, its claims',
    access: 'public',
    idOf: 'check',
    answer: readAnswer(checkView),
  })
  async get(@Req() { caller, params }: ApiRequest): Promise<{ data: CheckView }> {
    return { data: await this.queries.execute(new GetCheck(caller, params.id)) };
  }
}
