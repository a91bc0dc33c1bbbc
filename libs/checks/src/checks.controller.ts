import { Controller, Inject, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { receiptOf, writeOf } from '#ledger';
import { Endpoint, EVENT_STREAM, sendEventStream, STOPPING, type ApiRequest } from '#platform';
import {
  checkRequest,
  checksQuery,
  checkSummary,
  checkView,
  pageAnswer,
  readAnswer,
  waitQuery,
  writeAnswer,
  type CheckRequest,
  type ChecksQuery,
  type CheckSummary,
  type CheckView,
  type Page,
  type WaitQuery,
  type Written,
} from '#schemas';
import { afterSeconds, Checks, isVerdict } from './checks.js';
import { viewOf } from './domain/check.js';
import { GetCheck } from './get-check.js';
import { ListChecks } from './list-checks.js';

@Controller()
export class ChecksController {
  constructor(
    private readonly checks: Checks,
    private readonly queries: QueryBus,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  @Endpoint({
    name: 'runCheck',
    route: 'POST /v1/checks',
    summary: 'Check a claim and record the verdict',
    access: ['admin', 'agent'],
    query: waitQuery,
    body: checkRequest,
    allowsLargeBody: (body) => typeof body === 'object' && body !== null && 'source' in body,
    answer: writeAnswer(checkView),
    otherAnswers: { 202: 'An evidence check is queued. The receipt is that of the request.' },
  })
  async run(
    @Req() request: ApiRequest<CheckRequest, WaitQuery>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Written<CheckView>> {
    const { caller, body, query } = request;
    const appended = await this.checks.run(writeOf(request), body, afterSeconds(query.wait));
    const { record } = appended;
    const data = isVerdict(record) ? viewOf(record) : await this.checks.viewFor(caller, [record]);
    if (!data.verdict) reply.code(202);
    return { data, receipt: receiptOf(appended) };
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
    query: waitQuery,
    answer: readAnswer(checkView),
  })
  async get(
    @Req() { caller, params, query }: ApiRequest<undefined, WaitQuery>,
  ): Promise<{ data: CheckView }> {
    return { data: await this.queries.execute(new GetCheck(caller, params.id, query.wait)) };
  }

  @Endpoint({
    name: 'checkEvents',
    route: 'GET /v1/checks/:id/events',
    summary: 'Follow a check: a `step` event for each step, and last a `verdict` event',
    access: 'public',
    idOf: 'check',
    answer: EVENT_STREAM,
    otherAnswers: { 204: 'The Last-Event-ID is that of the verdict, so nothing more will come.' },
  })
  async follow(
    @Req() { caller, params, headers }: ApiRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { checks, stopping } = this;
    const seen = Number(/^\d+$/.exec(String(headers['last-event-id']))?.[0] ?? -1);
    const verdict = (await checks.recordsOf(params.id, afterSeconds(0))).find(isVerdict);
    // An EventSource reconnects to any stream that ends, unless it is told 204.
    if (verdict && verdict.index <= seen) return reply.code(204).send();

    await sendEventStream(reply, { stopping }, async function* (ended) {
      for await (const record of checks.follow(params.id, () => ended.aborted)) {
        const { index: id, at } = record;
        if (id <= seen) continue;
        if (isVerdict(record))
          yield { id, event: 'verdict', data: await checks.viewFor(caller, [record]) };
        if (record.type !== 'check.progressed') continue;
        const { step, status } = record.facts;
        yield { id, event: 'step', data: { at, step, status } };
      }
    });
  }
}
