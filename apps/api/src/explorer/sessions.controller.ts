import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { ANONYMOUS, apiKeyOf, Endpoint, type ApiRequest, type Caller } from '#platform';
import { emptyRequest, id, readAnswer, role } from '#schemas';
import { sessionCookie, sessionTokenOf } from './session-cookie.js';
import { Sessions } from './sessions.js';

const session = readAnswer(
  z.object({
    role: z.enum([...role.options, 'anonymous']),
    keyId: z.string().optional(),
    agentId: id.optional(),
  }),
);

@Controller()
export class SessionsController {
  constructor(private readonly sessions: Sessions) {}

  @Endpoint({
    name: 'signIn',
    route: 'POST /sign-in',
    summary: "Exchange a key for the explorer's session cookie",
    access: role.options,
    body: emptyRequest,
    answer: session,
  })
  async signIn(
    @Req() request: ApiRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ data: Caller }> {
    const { keyId } = request.caller as Extract<Caller, { keyId: string }>;
    await this.closeSession(request);
    const token = await this.sessions.open(String(apiKeyOf(request)), keyId);
    void reply.header('set-cookie', sessionCookie(request, token));
    return { data: request.caller };
  }

  @Endpoint({
    name: 'signOut',
    route: 'POST /sign-out',
    summary: "End the explorer's session",
    access: 'public',
    body: emptyRequest,
    answer: session,
  })
  async signOut(
    @Req() request: ApiRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ data: Caller }> {
    if (await this.closeSession(request))
      void reply.header('set-cookie', sessionCookie(request, null));
    return { data: ANONYMOUS };
  }

  @Endpoint({
    name: 'session',
    route: 'GET /session',
    summary: 'Whose key or session this request carries',
    access: 'public',
    answer: session,
  })
  session(@Req() { caller }: ApiRequest): { data: Caller } {
    return { data: caller };
  }

  private async closeSession(request: ApiRequest): Promise<boolean> {
    const token = sessionTokenOf(request);
    if (token) await this.sessions.close(token);
    return Boolean(token);
  }
}
