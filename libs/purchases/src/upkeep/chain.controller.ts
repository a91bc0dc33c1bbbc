import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { receiptOf, writeOf, Writes } from '#ledger';
import { Endpoint, type ApiRequest } from '#platform';
import {
  chainStatus,
  readAnswer,
  retryRequest,
  writeAnswer,
  type ChainStatus,
  type RetryRequest,
  type Written,
} from '#schemas';
import { GetChainStatus } from './get-chain-status.js';
import { RetryWork } from './retry-work.js';

@Controller()
export class ChainController {
  constructor(
    private readonly writes: Writes,
    private readonly queries: QueryBus,
  ) {}

  @Endpoint({
    name: 'chainStatus',
    route: 'GET /v1/chain',
    summary: 'The gas wallets, the gas budget and any work that is stuck',
    access: ['admin', 'read-only'],
    answer: readAnswer(chainStatus),
  })
  async status(): Promise<{ data: ChainStatus }> {
    return { data: await this.queries.execute(new GetChainStatus()) };
  }

  @Endpoint({
    name: 'retryChainWork',
    route: 'POST /v1/chain/retry',
    summary: 'Have stuck work tried again now',
    access: ['admin'],
    body: retryRequest,
    answer: writeAnswer(retryRequest),
  })
  async retry(@Req() request: ApiRequest<RetryRequest>): Promise<Written<RetryRequest>> {
    const appended = await this.writes.run(new RetryWork(writeOf(request), request.body));
    return { data: appended.record.facts, receipt: receiptOf(appended) };
  }
}
