import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest, LightMyRequestResponse } from 'fastify';

export interface InnerRequest {
  method: 'GET' | 'POST';
  url: string;
  headers?: Record<string, string>;
  payload?: string;
}

/**
 * Calls the REST API from within, as the sender of another request. An interface built on this
 * cannot drift from REST in access, limits, validation or idempotency.
 */
@Injectable()
export class Loopback {
  constructor(private readonly host: HttpAdapterHost) {}

  send(
    { headers: { authorization }, ip }: Pick<FastifyRequest, 'headers' | 'ip'>,
    request: InnerRequest,
  ): Promise<LightMyRequestResponse> {
    return this.host.httpAdapter.getInstance<FastifyInstance>().inject({
      ...request,
      remoteAddress: ip,
      headers: {
        'content-type': 'application/json',
        ...(authorization && { authorization }),
        ...request.headers,
      },
    });
  }
}
