import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { Endpoint, type ApiRequest } from '#platform';
import {
  feedbackQuery,
  feedbackView,
  jsonObject,
  outsideFeedback,
  pageAnswer,
  outsideFeedbackQuery,
  readAnswer,
  type FeedbackQuery,
  type FeedbackView,
  type OutsideFeedback,
  type Page,
  type OutsideFeedbackQuery,
} from '#schemas';
import { GetFeedback, GetFeedbackFile } from './get-feedback.js';
import { ListFeedback, ListOutsideFeedback } from './list-feedback.js';

@Controller()
export class FeedbackController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint({
    name: 'feedback',
    route: 'GET /v1/feedback',
    summary: 'The ERC-8004 feedback that this ledger has given, newest first',
    access: 'public',
    query: feedbackQuery,
    answer: pageAnswer(feedbackView),
  })
  list(@Req() { query }: ApiRequest<undefined, FeedbackQuery>): Promise<Page<FeedbackView>> {
    return this.queries.execute(new ListFeedback(query));
  }

  @Endpoint({
    name: 'outsideFeedback',
    route: 'GET /v1/agents/:id/outside-feedback',
    summary: "Other people's ERC-8004 feedback about an agent, which is unbound and never counted",
    access: 'public',
    idOf: 'agent',
    query: outsideFeedbackQuery,
    answer: pageAnswer(outsideFeedback),
  })
  outside(
    @Req() { params, query }: ApiRequest<undefined, OutsideFeedbackQuery>,
  ): Promise<Page<OutsideFeedback>> {
    return this.queries.execute(new ListOutsideFeedback(params.id, query));
  }

  @Endpoint({
    name: 'purchaseFeedback',
    route: 'GET /v1/purchases/:id/feedback',
    summary: 'The ERC-8004 feedback that a purchase earned its seller',
    access: 'public',
    idOf: 'purchase',
    answer: readAnswer(feedbackView),
  })
  async feedback(@Req() { params }: ApiRequest): Promise<{ data: FeedbackView }> {
    return { data: await this.queries.execute(new GetFeedback(params.id)) };
  }

  @Endpoint({
    name: 'purchaseFeedbackFile',
    route: 'GET /v1/purchases/:id/feedback/file',
    summary: 'The feedback file, whose keccak256 is on chain',
    access: 'public',
    idOf: 'purchase',
    answer: jsonObject,
  })
  async feedbackFile(@Req() { params }: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const file = await this.queries.execute(new GetFeedbackFile(params.id));
    await reply.type('application/json').send(file);
  }
}
