import { Inject, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { Receipts } from '#ledger';
import { LOGGER, Loopback, type EndpointSpec } from '#platform';
import { RecordFeed } from '#webhooks';
import { Context, type Services } from './context.js';
import type { Engine } from './engine.js';

/** Gathers the endpoints as they are added, and builds the schema at its first use. */
@Injectable()
export class Graph {
  private readonly endpoints = new Set<EndpointSpec>();
  private readonly services: Services;
  private built: Promise<Engine> | undefined;

  constructor(
    host: HttpAdapterHost,
    queries: QueryBus,
    receipts: Receipts,
    feed: RecordFeed,
    private readonly loopback: Loopback,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    this.services = { queries, receipts, feed };
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', ({ config }) => {
      if (config?.endpoint) this.endpoints.add(config.endpoint);
    });
  }

  engine(): Promise<Engine> {
    return (this.built ??= import('./engine.js').then(
      ({ Engine }) => new Engine([...this.endpoints], this.logger),
    ));
  }

  contextFor(request: FastifyRequest): Context {
    const send: Context['send'] = (inner) => this.loopback.send(request, inner);
    return new Context(request.caller, request.ip, send, this.services);
  }
}
