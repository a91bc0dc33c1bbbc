import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { actorOf } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  modelBudget,
  modelCard,
  quorumHealth,
  readAnswer,
  type ModelBudget,
  type ModelCard,
  type QuorumHealth,
} from '#schemas';
import { DailyCaps } from '../daily-caps.js';
import { GetQuorumHealth } from './get-quorum-health.js';
import { ListModelCards } from './list-model-cards.js';

@Controller()
export class ModelsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly caps: DailyCaps,
  ) {}

  @Endpoint({
    name: 'quorumHealth',
    route: 'GET /v1/quorum',
    summary: 'Which voters are configured, and which answered in the last day',
    access: 'public',
    answer: readAnswer(quorumHealth),
  })
  async health(): Promise<{ data: QuorumHealth }> {
    return { data: await this.queries.execute(new GetQuorumHealth()) };
  }

  @Endpoint({
    name: 'modelCards',
    route: 'GET /v1/quorum/models',
    summary: 'How each family of models has voted, and at what cost',
    access: 'public',
    answer: readAnswer(z.array(modelCard)),
  })
  async cards(): Promise<{ data: ModelCard[] }> {
    return { data: await this.queries.execute(new ListModelCards()) };
  }

  @Endpoint({
    name: 'modelBudget',
    route: 'GET /v1/model-budget',
    summary: "How much of today's caps on checks by models is used",
    access: ['admin', 'read-only', 'agent'],
    answer: readAnswer(modelBudget),
  })
  async budget(@Req() { caller }: ApiRequest): Promise<{ data: ModelBudget }> {
    return { data: await this.caps.budgetOf({ actor: actorOf(caller) }) };
  }
}
