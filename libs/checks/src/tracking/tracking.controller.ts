import { Controller, Req } from '@nestjs/common';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  emptyRequest,
  pageAnswer,
  pageQuery,
  readAnswer,
  trackedClaim,
  trackedClaimsQuery,
  trackedReading,
  trackRequest,
  writeAnswer,
  type Page,
  type PageQuery,
  type TrackedClaim,
  type TrackedClaimsQuery,
  type TrackedReading,
  type TrackRequest,
  type Written,
} from '#schemas';
import { TrackClaim, UntrackClaim } from './commands.js';
import { TrackedClaims } from './tracked-claims.js';

@Controller()
export class TrackingController {
  constructor(
    private readonly writes: Writes,
    private readonly claims: TrackedClaims,
  ) {}

  @Endpoint({
    name: 'trackClaim',
    route: 'POST /v1/tracked-claims',
    summary: 'Check a claim by its evidence now, and again on a schedule',
    access: ['admin', 'agent'],
    body: trackRequest,
    answer: writeAnswer(trackedClaim),
  })
  async track(@Req() request: ApiRequest<TrackRequest>): Promise<Written<TrackedClaim>> {
    const appended = await this.writes.run(new TrackClaim(writeOf(request), request.body));
    const data = await this.claims.viewOf(request.caller, appended.record.id);
    return { data, receipt: receiptOf(appended) };
  }

  @Endpoint({
    name: 'trackedClaims',
    route: 'GET /v1/tracked-claims',
    summary: 'List tracked claims, newest first',
    access: 'public',
    query: trackedClaimsQuery,
    answer: pageAnswer(trackedClaim),
  })
  list(
    @Req() { caller, query }: ApiRequest<undefined, TrackedClaimsQuery>,
  ): Promise<Page<TrackedClaim>> {
    return this.claims.list(caller, query);
  }

  @Endpoint({
    name: 'trackedClaim',
    route: 'GET /v1/tracked-claims/:id',
    summary: 'A tracked claim and its latest reading',
    access: 'public',
    idOf: 'claim',
    answer: readAnswer(trackedClaim),
  })
  async get(@Req() { caller, params }: ApiRequest): Promise<{ data: TrackedClaim }> {
    return { data: await this.claims.viewOf(caller, params.id) };
  }

  @Endpoint({
    name: 'trackedClaimHistory',
    route: 'GET /v1/tracked-claims/:id/history',
    summary: "A tracked claim's readings, newest first",
    access: 'public',
    idOf: 'claim',
    query: pageQuery,
    answer: pageAnswer(trackedReading),
  })
  history(
    @Req() { params, query }: ApiRequest<undefined, PageQuery>,
  ): Promise<Page<TrackedReading>> {
    return this.claims.history(params.id, query);
  }

  @Endpoint({
    name: 'untrackClaim',
    route: 'POST /v1/tracked-claims/:id/stop',
    summary: 'Stop checking a claim. Its history stays',
    access: ['admin', 'agent'],
    idOf: 'claim',
    body: emptyRequest,
    answer: writeAnswer(trackedClaim),
  })
  async stop(@Req() request: ApiRequest): Promise<Written<TrackedClaim>> {
    const { caller, params } = request;
    const appended = await this.writes.run(new UntrackClaim(writeOf(request), { id: params.id }));
    return { data: await this.claims.viewOf(caller, params.id), receipt: receiptOf(appended) };
  }
}
