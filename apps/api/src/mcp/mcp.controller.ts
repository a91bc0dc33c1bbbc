import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { LogKeeper } from '#ledger';
import { Endpoint, Loopback, Problem, Site, VERSION, type ApiRequest } from '#platform';

/** The tools' calls never leave the process, so this names no real host. */
const WITHIN = 'http://counterfoil.invalid';

const PROTOCOL_HEADER = /^(accept|content-type|mcp-.*)$/;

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
    const url = this.site.urlOf('/mcp');
    const { origin } = request.headers;
    // The protocol asks for this, against DNS rebinding.
    if (origin !== undefined && origin !== new URL(url).origin)
      throw new Problem(403, 'foreign_origin', "MCP is not served to another site's pages.");

    const headers = Object.entries(request.headers)
      .filter(([name]) => PROTOCOL_HEADER.test(name))
      .map(([name, value]): [string, string] => [name, String(value)]);
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    const { answerMcp } = await import('#mcp');
    const answer = await answerMcp(
      new Request(url, { method: 'POST', headers, signal: left.signal }),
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
  stream(): never {
    throw new Problem(405, 'method_not_allowed', 'Send MCP messages here by POST.', {
      headers: { allow: 'POST' },
    });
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
