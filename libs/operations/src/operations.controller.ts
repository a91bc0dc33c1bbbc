import { Controller, Header, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Endpoint, type ApiRequest } from '#platform';
import {
  chainTransaction,
  chainTransactionsQuery,
  pageAnswer,
  queueStatus,
  readAnswer,
  reconciliation,
  type ChainTransaction,
  type ChainTransactionsQuery,
  type Page,
  type QueueStatus,
  type Reconciliation,
} from '#schemas';
import { GetQueues } from './get-queues.js';
import { ListChainTransactions } from './list-chain-transactions.js';
import { Metrics } from './metrics.js';
import { Reconcile } from './reconcile.js';

@Controller()
export class OperationsController {
  constructor(
    private readonly queries: QueryBus,
    private readonly metrics: Metrics,
  ) {}

  @Endpoint({
    name: 'metrics',
    route: 'GET /metrics',
    summary: 'Prometheus metrics. They hold counts and times, and no ids or content',
    access: 'public',
    answer: 'text/plain',
  })
  @Header('content-type', 'text/plain; version=0.0.4; charset=utf-8')
  scrape(): Promise<string> {
    return this.metrics.text();
  }

  @Endpoint({
    name: 'queues',
    route: 'GET /v1/queues',
    summary: 'Workers, queued jobs, work that is owed or failing, and how far each view lags',
    access: ['admin', 'read-only'],
    answer: readAnswer(queueStatus),
  })
  async queues(): Promise<{ data: QueueStatus }> {
    return { data: await this.queries.execute(new GetQueues()) };
  }

  @Endpoint({
    name: 'chainTransactions',
    route: 'GET /v1/chain/transactions',
    summary: 'The transactions that one of the two gas wallets has signed, newest first',
    access: ['admin', 'read-only'],
    query: chainTransactionsQuery,
    answer: pageAnswer(chainTransaction),
  })
  transactions(
    @Req() { query }: ApiRequest<undefined, ChainTransactionsQuery>,
  ): Promise<Page<ChainTransaction>> {
    return this.queries.execute(new ListChainTransactions(query));
  }

  @Endpoint({
    name: 'reconciliation',
    route: 'GET /v1/reconciliation',
    summary: 'Compare every purchase and feedback entry with the chain',
    access: ['admin', 'read-only'],
    answer: readAnswer(reconciliation),
  })
  async reconciliation(): Promise<{ data: Reconciliation }> {
    return { data: await this.queries.execute(new Reconcile()) };
  }
}
