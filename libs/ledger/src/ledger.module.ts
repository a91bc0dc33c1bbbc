import { Global, Module } from '@nestjs/common';
import { WriteQueue } from '#platform';
import { ProveConsistencyHandler } from './consistency.js';
import { ContentAccess } from './content-access.js';
import { TlogController } from './http/tlog.controller.js';
import { KeptCheckpoints } from './keys/kept-checkpoints.js';
import { KeySuccession } from './keys/key-succession.js';
import { Keyring } from './keys/keyring.js';
import { Ledger } from './ledger.js';
import { LogKeeper } from './keys/log-keeper.js';
import { LogStore } from './log-store.js';
import { Outbox } from './outbox.js';
import { GetReceiptHandler, Receipts } from './receipts.js';
import { Streams } from './streams.js';
import { Projections } from './views/projections.js';
import { Writes } from './writes.js';

const services = [
  ContentAccess,
  KeySuccession,
  Ledger,
  LogKeeper,
  LogStore,
  Outbox,
  Projections,
  Receipts,
  Streams,
  Writes,
];

@Global()
@Module({
  controllers: [TlogController],
  providers: [
    ...services,
    Keyring,
    KeptCheckpoints,
    GetReceiptHandler,
    ProveConsistencyHandler,
    { provide: WriteQueue, useFactory: (ledger: Ledger) => ledger.queue, inject: [Ledger] },
  ],
  exports: services,
})
export class LedgerModule {}
