import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { writeOf } from '#ledger';
import { Endpoint, unavailable, type ApiRequest } from '#platform';
import {
  readAnswer,
  stampedBundle,
  stampRequest,
  type StampedBundle,
  type StampRequest,
} from '#schemas';
import { Stamper } from './stamper.js';

@Controller()
export class OkfController {
  constructor(private readonly stamper: Stamper) {}

  @Endpoint({
    name: 'stampBundle',
    route: 'POST /v1/okf/stamps',
    summary:
      'Check the concepts of an OKF bundle, with a receipt for each, and stamp those that hold',
    access: ['admin', 'agent'],
    body: stampRequest,
    allowsLargeBody: () => true,
    answer: readAnswer(stampedBundle),
  })
  async stamp(
    @Req() request: ApiRequest<StampRequest>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ data: StampedBundle }> {
    const over = new AbortController();
    reply.raw.once('close', () => {
      over.abort(unavailable('abandoned', 'The request ended before its checks did.'));
    });
    const concepts = await this.stamper.stamp(writeOf(request), request.body, over.signal);
    return { data: { concepts } };
  }
}
