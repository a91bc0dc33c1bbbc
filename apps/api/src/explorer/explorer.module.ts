import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { ApiKeys, CONFIG, type Config } from '#platform';
import { servePages } from './pages.js';
import { honourSessions } from './session-cookie.js';
import { SessionsController } from './sessions.controller.js';
import { Sessions } from './sessions.js';

@Module({ controllers: [SessionsController], providers: [Sessions] })
export class ExplorerModule implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly sessions: Sessions,
    private readonly keys: ApiKeys,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async onModuleInit(): Promise<void> {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    honourSessions(fastify, this.sessions, this.keys);
    await servePages(fastify, this.config.publicUrl);
  }
}
