import type { z } from 'zod';
import * as api from '#schemas';
import { Session, type ClientOptions } from '../session.js';
import type { CallOptions, Transport } from '../transport.js';
import { demand, type Expected } from '../verifier.js';

export type Input<Schema extends z.ZodType> = z.input<Schema> & object;
export type Filter<Query> = Partial<Query>;
export type Written<Data> = Promise<api.Written<Data>>;

/** What the methods share. Each file beside this one adds those of one part of the API. */
export abstract class Client {
  /** For a route that has no method here. Nothing that it gives is verified. */
  readonly http: Transport;
  readonly agentId: string | undefined;
  protected readonly session: Session;

  constructor(options: ClientOptions) {
    this.session = new Session(options);
    this.http = this.session.http;
    this.agentId = this.session.agentId;
  }

  protected write<Data, Sent>(
    route: string,
    schema: z.ZodType<Sent>,
    body: object,
    options: CallOptions | undefined,
    expect: (sent: Sent) => Expected,
  ): Written<Data> {
    return this.session.write({ ...options, route, schema, body, expect });
  }

  protected act<Data>(
    route: string,
    options: CallOptions | undefined,
    expected: Expected,
  ): Written<Data> {
    return this.write(route, api.emptyRequest, {}, options, () => expected);
  }

  /** A read that must at least be about what was asked for. */
  protected async about<Data extends { id?: string; agentId?: string | null }>(
    id: string,
    route: string,
    call?: CallOptions & { query?: object },
  ): Promise<Data> {
    const data = await this.http.data<Data>(route, call);
    demand((data.id ?? data.agentId) === id.toLowerCase(), 'answer', `it is not about ${id}`);
    return data;
  }
}
