import { Global, Module, type DynamicModule } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import type { Logger } from 'pino';
import { CONFIG, type Config } from './config.js';
import { Database } from './database/database.js';
import { Loopback } from './http/loopback.js';
import { Traffic } from './http/traffic.js';
import { ApiKeys } from './keys/api-keys.js';
import { LOGGER } from './logger.js';
import { Site } from './site.js';

/** The token of a signal that fires when shutdown begins, so that long waits can end early. */
export const STOPPING = Symbol('Stopping');

export interface Platform {
  config: Config;
  logger: Logger;
  database: Database;
  stopping: AbortSignal;
}

export function nestOptions(logger: Logger) {
  const warn = (message: unknown) => logger.warn(String(message));
  // A failure to start is thrown as well, and reported once by whoever catches it.
  const debug = (message: unknown) => logger.debug(String(message));
  return { abortOnError: false, logger: { log: debug, warn, error: debug } };
}

@Global()
@Module({})
export class PlatformModule {
  static on({ config, logger, database, stopping }: Platform): DynamicModule {
    const providers = [
      { provide: CONFIG, useValue: config },
      { provide: LOGGER, useValue: logger },
      { provide: STOPPING, useValue: stopping },
      { provide: Database, useValue: database },
      ApiKeys,
      Loopback,
      Site,
      Traffic,
    ];
    return {
      module: PlatformModule,
      imports: [CqrsModule.forRoot()],
      providers,
      exports: providers,
    };
  }
}
