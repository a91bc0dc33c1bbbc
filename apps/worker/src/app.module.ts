import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import { Module, type DynamicModule } from '@nestjs/common';
import type { Logger } from 'pino';
import { ActivityModule } from '#activity';
import { AgentsModule } from '#agents';
import { Chain, loadChainKeys, openChain, startNode } from '#chain';
import { checkEntities, ChecksModule } from '#checks';
import { CustodyModule } from '#custody';
import { GrantsModule } from '#grants';
import { LedgerModule } from '#ledger';
import { migrations } from '#migrations';
import { OkfModule } from '#okf';
import { OperationsModule } from '#operations';
import { ApiKeyRow, Database, PlatformModule, type Config } from '#platform';
import { purchaseEntities, PurchasesModule } from '#purchases';
import { FeedbackModule, ReputationModule } from '#reputation';
import { WebhooksModule } from '#webhooks';
import type { Teardown } from './teardown.js';

const features = [
  AgentsModule,
  ReputationModule,
  FeedbackModule,
  ChecksModule,
  PurchasesModule,
  CustodyModule,
  GrantsModule,
  OkfModule,
  ActivityModule,
  WebhooksModule,
  OperationsModule,
];
const entities = [ApiKeyRow, ...checkEntities, ...purchaseEntities];

@Module({})
class AppModule {}

@Module({})
class ChainModule {}

/** Starts the database and the chain, and returns the module of every feature on top of them. */
export async function assembleApp(
  config: Config,
  logger: Logger,
  teardown: Teardown,
): Promise<DynamicModule> {
  // On a machine with memory to spare, V8 would let the heap grow to four times what is in use.
  setFlagsFromString('--heap-growing-percent=50');
  const { dataDir, databaseUrl: url, rpcUrl } = config;
  const keys = await loadChainKeys(config);

  const database = await Database.open({ url, dataDir, migrations, entities, logger });
  teardown.add(() => database.close());
  const node = await startNode({ rpcUrl, dataDir, keys, logger });
  teardown.add(() => node.stop());
  const lacksPublicUrl = !config.publicUrl;
  const chain = await openChain({
    node,
    keys,
    dataSource: database.dataSource,
    logger,
    lacksPublicUrl,
  });
  teardown.add(() => chain.close());

  return {
    module: AppModule,
    imports: [
      PlatformModule.on({ config, logger, database, stopping: teardown.stopping }),
      {
        module: ChainModule,
        global: true,
        providers: [{ provide: Chain, useValue: chain }],
        exports: [Chain],
      },
      LedgerModule,
      ...features,
    ],
  };
}
