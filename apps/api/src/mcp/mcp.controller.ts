import { Controller, Delete, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { LogKeeper } from '#ledger';
import { Endpoint, Loopback, Problem, Site, VERSION, type ApiRequest } from '#platform';
import type { ProblemDocument } from '#schemas';

/** The tools' calls never leave the process, so this names no real host. */
const WITHIN = 'http://counterfoil.invalid';

const PROTOCOL_HEADER = /^(accept|content-type|mcp-.*)$/;

/** Only the revision 2025-03-26 has batches. Their answers are held in memory together. */
const MAX_BATCH = 10;

@Controller()
export class McpController {
  constructor(
    private readonly loopback: Loopback,
    private readonly keeper: LogKeeper,
    private readonly site: Site,
  ) {}

  @Endpoint({
    name: 'mcp',
    route: 'POST /mcp',
    summary:
      'The Model Context Protocol, over streamable HTTP. Each tool has the access of its route',
    access: 'public',
    body: z.unknown().describe('A JSON-RPC message.'),
    allowsLargeBody: () => true,
    answer: 'application/json',
  })
  async answer(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    this.refuseForeign(request);
    if (Array.isArray(request.body)) await this.chargeForBatch(request, request.body.length);

    const headers = Object.entries(request.headers)
      .filter(([name]) => PROTOCOL_HEADER.test(name))
      .map(([name, value]): [string, string] => [name, String(value)]);
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    const { answerMcp } = await import('#mcp');
    const answer = await answerMcp(
      new Request(this.site.urlOf('/mcp'), { method: 'POST', headers, signal: left.signal }),
      {
        body: request.body,
        version: VERSION,
        url: WITHIN,
        verifierKey: this.keeper.verifierKey,
        retries: 0,
        fetch: (address, init) => this.within(request, address, init),
      },
    );
    await reply.code(answer.status).headers(answer.headers).send(answer.text);
  }

  @Endpoint({
    name: 'mcpStream',
    route: 'GET /mcp',
    summary: 'Always 405: the MCP server sends nothing unasked',
    access: 'public',
    answer: 'text/event-stream',
  })
  stream(@Req() request: ApiRequest): never {
    this.refuseForeign(request);
    throw new Problem(405, 'method_not_allowed', 'Send MCP messages here by POST.', {
      headers: { allow: 'POST' },
    });
  }

  /** Older clients end a session so. It is no operation of the API, and has no `@Endpoint`. */
  @Delete('mcp')
  endSession(@Req() request: ApiRequest): never {
    return this.stream(request);
  }

  /** The protocol asks for this on every request, against DNS rebinding. */
  private refuseForeign({ headers: { origin } }: ApiRequest): void {
    if (origin !== undefined && origin !== new URL(this.site.urlOf('/')).origin)
      throw new Problem(403, 'foreign_origin', "MCP is not served to another site's pages.");
  }

  /** Each message counts as a request, and all are paid for before any is run. */
  private async chargeForBatch(request: ApiRequest, messages: number): Promise<void> {
    if (messages > MAX_BATCH) {
      const detail = `A batch holds at most ${MAX_BATCH} messages. Send them one by one.`;
      throw new Problem(400, 'batch_too_large', detail);
    }
    for (let paid = 1; paid < messages; paid++) {
      // This route does nothing but count against the caller's limit.
      const answer = await this.loopback.send(request, { method: 'GET', url: '/mcp' });
      if (answer.statusCode !== 429) continue;
      const { code, detail } = answer.json<ProblemDocument>();
      const headers = { 'retry-after': String(answer.headers['retry-after']) };
      throw new Problem(429, code, detail, { headers });
    }
  }

  private async within(request: ApiRequest, address: string, init: RequestInit): Promise<Response> {
    const {
      statusCode: status,
      rawPayload,
      headers,
    } = await this.loopback.send(request, {
      method: init.method === 'POST' ? 'POST' : 'GET',
      url: address.slice(WITHIN.length),
      headers: init.headers as Record<string, string>,
      payload: init.body as string | undefined,
    });
    return new Response(rawPayload, {
      status,
      headers: { 'content-type': String(headers['content-type']) },
    });
  }
}
