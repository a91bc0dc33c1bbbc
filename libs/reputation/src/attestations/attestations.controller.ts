import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { Endpoint, type ApiRequest } from '#platform';
import {
  attestation,
  attestationQuery,
  badgeQuery,
  passport,
  readAnswer,
  type Attestation,
  type AttestationQuery,
  type BadgeQuery,
  type Passport,
} from '#schemas';
import { GetAttestation } from './get-attestation.js';
import { GetBadge } from './get-badge.js';
import { GetPassport } from './get-passport.js';

const MEDIA_TYPES = { svg: 'image/svg+xml', markdown: 'text/markdown' };

@Controller()
export class AttestationsController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint({
    name: 'agentAttestation',
    route: 'GET /v1/agents/:id/attestation',
    summary: 'A signed, expiring statement that its RepID is at least some number',
    access: 'public',
    idOf: 'agent',
    query: attestationQuery,
    answer: readAnswer(attestation),
    otherAnswers: { 409: 'Its RepID is lower than that.' },
  })
  async attest(
    @Req() { params, query }: ApiRequest<undefined, AttestationQuery>,
  ): Promise<{ data: Attestation }> {
    return { data: await this.queries.execute(new GetAttestation(params.id, query)) };
  }

  @Endpoint({
    name: 'agentBadge',
    route: 'GET /v1/agents/:id/badge',
    summary: 'An SVG or Markdown badge, green only if a fresh attestation verified',
    access: 'public',
    idOf: 'agent',
    query: badgeQuery,
    answer: MEDIA_TYPES.svg,
  })
  async badge(
    @Req() { params, query }: ApiRequest<undefined, BadgeQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const badge = await this.queries.execute(new GetBadge(params.id, query));
    await reply
      .type(`${MEDIA_TYPES[query.format]}; charset=utf-8`)
      .header('cache-control', 'no-store')
      .send(badge);
  }

  @Endpoint({
    name: 'agentPassport',
    route: 'GET /v1/agents/:id/passport',
    summary: "An agent's score, identity and record, with an attestation",
    access: 'public',
    idOf: 'agent',
    answer: readAnswer(passport),
  })
  async passport(@Req() { params }: ApiRequest): Promise<{ data: Passport }> {
    return { data: await this.queries.execute(new GetPassport(params.id)) };
  }
}
