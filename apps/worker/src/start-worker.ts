import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Chain } from '#chain';
import { Outbox, Projections } from '#ledger';
import { createLogger, nestOptions, type Config } from '#platform';
import { WebhookWorker } from '#webhooks';
import { assembleApp } from './app.module.js';
import { Teardown } from './teardown.js';

export async function runWorkers(app: INestApplicationContext, teardown: Teardown): Promise<void> {
  const following = app.get(Projections).follow();
  teardown.add(() => following.stop());
  teardown.add(app.get(WebhookWorker).start());
  const stopJobs = await app.get(Outbox).start();
  // A job that is waiting on the chain would hold up the stop. It is safe to run again later.
  teardown.add(() => Promise.all([stopJobs(), app.get(Chain).close()]));
}

/** A process with the workers and no API. */
export function startWorker(config: Config): Promise<{ stop(): Promise<void> }> {
  const logger = createLogger(config.logLevel);
  const teardown = new Teardown(logger);
  return teardown.guard(async () => {
    const app = await NestFactory.createApplicationContext(
      await assembleApp(config, logger, teardown),
      nestOptions(logger),
    );
    teardown.add(() => app.close());
    await runWorkers(app, teardown);
    logger.info('workers are ready');
    return { stop: () => teardown.run() };
  });
}
