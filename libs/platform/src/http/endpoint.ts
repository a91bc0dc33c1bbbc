import { applyDecorators, HttpCode, RequestMapping, RequestMethod } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Role } from '#schemas';
import type { Caller } from '../keys/caller.js';

/** Everything about a route but its work. Access, limits, validation and OpenAPI all read this. */
export interface EndpointSpec {
  /** Unique. It is the operation's id in OpenAPI, and its field in GraphQL. */
  name: string;
  route: `${'GET' | 'POST'} /${string}`;
  summary: string;
  /** The roles let in. A public route still identifies a key that is sent. */
  access: 'public' | Role[];
  /** What an `:id` in the path names, for the 404 that a malformed one gets. */
  idOf?: string;
  query?: z.ZodType;
  body?: z.ZodType;
  /** Which bodies get the larger size limit. */
  allowsLargeBody?: (body: unknown) => boolean;
  /** The answer's schema or, if it is not JSON, its media type. */
  answer: z.ZodType | string;
  /** Statuses other than success and refusal, with what each means. */
  otherAnswers?: Record<number, string>;
  unlimited?: true;
  /** Its body is a batch of records, and gives way to other writes. */
  inBulk?: true;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    endpoint?: EndpointSpec;
  }
  interface FastifyRequest {
    caller: Caller;
  }
}

/** A request that has passed its endpoint's checks. */
export type ApiRequest<Body = unknown, Query = unknown> = FastifyRequest<{
  Body: Body;
  Querystring: Query;
  Params: { id: string; '*': string };
}>;

export const isWrite = (spec: EndpointSpec) => spec.route.startsWith('POST');

export function Endpoint(spec: EndpointSpec): MethodDecorator {
  const path = spec.route.slice(spec.route.indexOf('/'));
  return applyDecorators(
    RequestMapping({ path, method: isWrite(spec) ? RequestMethod.POST : RequestMethod.GET }),
    HttpCode(isWrite(spec) ? 201 : 200),
    RouteConfig({ endpoint: spec }),
  );
}
