import { Module } from '@nestjs/common';
import { GetQueuesHandler } from './get-queues.js';
import { ListChainTransactionsHandler } from './list-chain-transactions.js';
import { Metrics } from './metrics.js';
import { OperationsController } from './operations.controller.js';
import { ReconcileHandler } from './reconcile.js';
import { Vitals } from './vitals.js';

@Module({
  controllers: [OperationsController],
  providers: [GetQueuesHandler, ListChainTransactionsHandler, ReconcileHandler, Metrics, Vitals],
})
export class OperationsModule {}
