import { Controller, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Endpoint, EVENT_STREAM, sendEventStream, STOPPING, type ApiRequest } from '#platform';
import { graphqlAnswer, graphqlRequest, type GraphqlRequest } from '#schemas';
import { Graph } from './graph.js';

@Controller()
export class GraphqlController {
  constructor(
    private readonly graph: Graph,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  @Endpoint({
    name: 'graphql',
    route: 'POST /graphql',
    summary: 'Run a GraphQL query, mutation or subscription',
    access: 'public',
    body: graphqlRequest,
    // Each field's own endpoint applies its own limit.
    allowsLargeBody: () => true,
    answer: graphqlAnswer,
    otherAnswers: {
      200: 'The result, with any refusals among its errors; for a subscription, events.',
    },
  })
  async run(@Req() request: ApiRequest<GraphqlRequest>, @Res() reply: FastifyReply): Promise<void> {
    const engine = await this.graph.engine();
    const outcome = await engine.run(request.body, () => this.graph.contextFor(request));
    if (typeof outcome !== 'function' && request.headers.accept !== EVENT_STREAM)
      return void reply.code(200).send(outcome);

    // The "distinct connections" mode of the GraphQL over SSE protocol.
    await sendEventStream(reply, { stopping: this.stopping }, async function* (ended) {
      for await (const data of typeof outcome === 'function' ? outcome(ended) : [outcome])
        yield { event: 'next', data };
      yield { event: 'complete', data: null };
    });
  }

  @Endpoint({
    name: 'graphqlSchema',
    route: 'GET /graphql',
    summary: 'The GraphQL schema, as text',
    access: 'public',
    answer: 'text/plain',
  })
  async schema(): Promise<string> {
    return (await this.graph.engine()).sdl();
  }
}
