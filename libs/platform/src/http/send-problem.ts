import { HttpException } from '@nestjs/common';
import { errorCodes, type FastifyReply, type FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { isDatabaseOutage } from '../database/outage.js';
import { excerpt, Problem, unavailable } from '../problem.js';
import { bodyTooLarge } from './input.js';

function statusOf(error: Error): number {
  if (error instanceof HttpException) return error.getStatus();
  return 'statusCode' in error ? Number(error.statusCode) : 500;
}

function problemFor(error: unknown, request: FastifyRequest): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE)
    return bodyTooLarge(request.routeOptions.bodyLimit);
  if (error instanceof errorCodes.FST_ERR_CTP_INVALID_MEDIA_TYPE) {
    const detail = 'Send the body as JSON, with "Content-Type: application/json".';
    return new Problem(415, 'not_json', detail, { field: 'Content-Type' });
  }
  if (isDatabaseOutage(error)) {
    const detail =
      'The database is unavailable. A write may or may not have been recorded: repeat it with the same Idempotency-Key.';
    return unavailable('database_unavailable', detail);
  }
  if (error instanceof Error && statusOf(error) < 500) {
    const status = statusOf(error);
    return new Problem(
      status,
      status === 404 ? 'route_not_found' : 'bad_request',
      excerpt(error.message),
    );
  }
  return new Problem(
    500,
    'internal_error',
    `The server failed. Its log has the cause, under request ${request.id}.`,
  );
}

/** The one way that any failure reaches a caller. */
export function sendProblem(
  error: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
  logger: Logger,
): void {
  const problem = problemFor(error, request);
  const { status, code } = problem;
  const entry = {
    requestId: request.id,
    method: request.method,
    route: request.routeOptions.url,
    status,
    code,
  };
  if (status >= 500 && problem !== error) logger.error({ ...entry, err: error }, 'request failed');
  else logger.debug(entry, 'request refused');

  // Fastify would hang up on a body that it refused, and a client still sending would miss the answer.
  if (status === 413) reply.removeHeader('connection');
  void reply
    .code(status)
    .headers({ ...problem.extras.headers, 'cache-control': 'no-store', 'x-request-id': request.id })
    .type('application/problem+json')
    .send(problem.toDocument());
}
