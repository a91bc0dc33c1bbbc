import { randomUUID } from 'node:crypto';
import { maxHeaderSize, type IncomingMessage } from 'node:http';
import type { ArgumentsHost, DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyContextConfig, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { Config } from '../config.js';
import { ApiKeys } from '../keys/api-keys.js';
import { nestOptions } from '../platform.module.js';
import { createAdmission, type Admit } from './admission.js';
import { BulkLane } from './bulk-lane.js';
import { Convoy } from './convoy.js';
import { answerPreflights, isPublicRead, OPEN_TO_PAGES } from './cors.js';
import { isWrite } from './endpoint.js';
import { bodyLimitOf, validate } from './input.js';
import { serveOpenApi } from './openapi.js';
import { sendProblem } from './send-problem.js';
import { readTls } from './tls.js';
import { Traffic } from './traffic.js';
import { WriteQueue } from './write-queue.js';

export { Traffic };

const REQUEST_TIMEOUT_MS = 60_000;
const REQUEST_ID = 'x-request-id';

type Fail = (error: unknown, request: FastifyRequest, reply: FastifyReply) => void;

function guardEndpoints(
  fastify: FastifyInstance,
  admit: Admit,
  bulk: BulkLane,
  fail: Fail,
  traffic: Traffic,
): void {
  fastify.decorateRequest('caller');
  // Bodies stay bytes until `validate`: the stock parser would round numbers and drop repeated keys.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes, done) =>
    done(null, bytes),
  );
  fastify.addHook('onRoute', (route) => {
    const spec = route.config?.endpoint;
    if (!spec) return;
    route.bodyLimit = bodyLimitOf(spec);
    route.errorHandler = fail;
    const isOpen = isPublicRead(spec);
    route.onRequest = (request, reply, done) => {
      void reply.header(REQUEST_ID, request.id);
      if (isOpen) void reply.headers(OPEN_TO_PAGES);
      const lookingUp = admit(request, reply, spec);
      if (lookingUp) lookingUp.then(() => done(), done);
      else done();
    };
    if (!isWrite(spec)) {
      route.onResponse = (_request, { elapsedTime }, done) => {
        traffic.emit('read', spec.name, elapsedTime / 1000);
        done();
      };
    }
    route.preValidation = spec.inBulk
      ? async (request) => {
          if (Buffer.isBuffer(request.body)) await bulk.wait(request.body);
          validate(request, spec);
        }
      : (request, _reply, done) => {
          validate(request, spec);
          done();
        };
  });
}

function travelInConvoys(fastify: FastifyInstance): void {
  const convoy = new Convoy();
  fastify.server.on('connection', () => convoy.noteConnection());
  fastify.addHook('onRequest', (_request, _reply, done) => convoy.join(done));
}

/** A proxy's or a client's own id is kept, so that one request can be followed through both logs. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers[REQUEST_ID];
  return typeof given === 'string' && /^[\w.:=-]{1,100}$/.test(given) ? given : randomUUID();
}

function logAnswers(fastify: FastifyInstance, logger: Logger): void {
  fastify.addHook('onResponse', ({ id: requestId, method, routeOptions }, reply, done) => {
    const { statusCode: status, elapsedTime: ms } = reply;
    logger.debug({ requestId, method, route: routeOptions.url, status, ms }, 'request answered');
    done();
  });
}

/** The Nest application on Fastify, with the rules that every endpoint shares. It does not listen yet. */
export async function createHttpApp(
  module: DynamicModule,
  config: Config,
  logger: Logger,
): Promise<NestFastifyApplication> {
  const fail: Fail = (error, request, reply) => {
    sendProblem(error, request, reply, logger);
    // A request whose URL cannot be read has no route.
    const route = request.routeOptions.config as FastifyContextConfig | undefined;
    traffic.emit('problem', route?.endpoint?.name ?? 'other', reply.statusCode);
  };
  const https = readTls(config);
  const adapter = new FastifyAdapter({
    ...(https && { https }),
    genReqId: requestIdOf,
    trustProxy: config.trustedProxies ?? false,
    requestTimeout: REQUEST_TIMEOUT_MS,
    // A request already on an open connection is served, and that connection is then closed.
    return503OnClosing: false,
    frameworkErrors: fail,
    skipMiddie: true,
    routerOptions: {
      // An overlong id is then refused like any other unknown one.
      maxParamLength: maxHeaderSize,
      // A client whose base URL ends in a slash sends two.
      ignoreDuplicateSlashes: true,
    },
  });
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    ...nestOptions(logger),
    bodyParser: false,
  });
  const traffic: Traffic = app.get(Traffic);
  app.useGlobalFilters({
    catch(error: unknown, host: ArgumentsHost) {
      const http = host.switchToHttp();
      fail(error, http.getRequest(), http.getResponse());
    },
  });

  const fastify = adapter.getInstance<FastifyInstance>();
  travelInConvoys(fastify);
  const admit = createAdmission(app.get(ApiKeys), config.rateLimit);
  guardEndpoints(fastify, admit, new BulkLane(app.get(WriteQueue)), fail, traffic);
  answerPreflights(fastify);
  if (logger.isLevelEnabled('debug')) logAnswers(fastify, logger);
  await serveOpenApi(fastify, config.publicUrl);
  return app.init();
}
