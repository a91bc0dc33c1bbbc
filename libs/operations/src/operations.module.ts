import { Module } from '@nestjs/common';
import { GetQueuesHandler } from './get-queues.js';
import { ListChainTransactionsHandler } from './list-chain-transactions.js';
import { OperationsController } from './operations.controller.js';
import { ReconcileHandler } from './reconcile.js';

@Module({
  controllers: [OperationsController],
  providers: [GetQueuesHandler, ListChainTransactionsHandler, ReconcileHandler],
})
export class OperationsModule {}
