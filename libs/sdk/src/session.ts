import type { z } from 'zod';
import { verifyCheckpoint, type Checkpoint } from '#proof';
import type { LogInfo, Written } from '#schemas';
import { InputError, VerificationError } from './errors.js';
import {
  objectIn,
  path,
  snapshotOf,
  Transport,
  underOneKey,
  type CallOptions,
  type TransportOptions,
} from './transport.js';
import {
  demand,
  demandAgreement,
  demandMatch,
  isSameFact,
  readVerifierKey,
  Verifier,
  type Expected,
  type Proven,
} from './verifier.js';

/** As a `verifierKey`: pin the key and the escrow that the server first names. It is for trials. */
export const TRUST_ON_FIRST_USE = 'trust-on-first-use';

export interface ClientOptions extends TransportOptions {
  /** The log's key, from a source that you trust, or `TRUST_ON_FIRST_USE`. */
  verifierKey: string;
  /** The address of the ledger's escrow contract, from a source that you trust. Buying needs it. */
  escrow?: string;
  /** Whose `apiKey` it is. Buying needs it, and with it each write must be recorded in that name. */
  agentId?: string;
}

interface Pins {
  verifier: Verifier;
  verifierKey: string;
  escrow: string | undefined;
}

export interface Write<Sent> extends CallOptions {
  route: string;
  schema: z.ZodType<Sent>;
  body: object;
  query?: object;
  /** What the record must say, given the body as the server reads it. */
  expect: (sent: Sent) => Expected;
}

/** A request as the server reads it: trimmed, and with its defaults. */
export function asRead<Sent>(schema: z.ZodType<Sent>, body: object): Sent {
  const read = schema.safeParse(body);
  demand(read.success, 'request', 'it records a request that should have been refused');
  return read.data;
}

/** One caller of one log: the transport, and what is pinned. */
export class Session {
  readonly http: Transport;
  readonly agentId: string | undefined;
  private pinned: Pins | undefined;
  private readonly escrow: string | undefined;

  constructor({ verifierKey, escrow, agentId, ...transport }: ClientOptions) {
    if (typeof verifierKey !== 'string')
      throw new InputError(`verifierKey is required: the log's key, or "${TRUST_ON_FIRST_USE}"`);
    this.http = new Transport(transport);
    this.agentId = agentId?.trim().toLowerCase();
    this.escrow = escrow?.trim();
    if (verifierKey !== TRUST_ON_FIRST_USE) this.pin(verifierKey);
  }

  get pinnedSoFar(): Partial<Pick<ClientOptions, 'verifierKey' | 'escrow'>> {
    return this.pinned ? { verifierKey: this.pinned.verifierKey, escrow: this.pinned.escrow } : {};
  }

  async pins(signal?: AbortSignal): Promise<Pins> {
    if (this.pinned) return this.pinned;
    const { verifierKey, chain } = await this.http.data<LogInfo>('/v1/log', { signal });
    return this.pin(verifierKey, chain.escrow);
  }

  private pin(verifierKey: string, escrow?: string): Pins {
    const verifier = new Verifier(readVerifierKey(verifierKey));
    return (this.pinned ??= { verifier, verifierKey, escrow: this.escrow ?? escrow });
  }

  async open(receipt: unknown, reference?: string | number): Promise<Proven> {
    return (await this.pins()).verifier.open(receipt, reference);
  }

  async record(reference: string, { signal }: CallOptions = {}): Promise<Proven> {
    await this.pins(signal);
    const receipt = await this.http.data(path`/v1/receipts/${reference}`, { signal });
    return this.open(receipt, reference);
  }

  /** The receipts of neighbouring records, unopened, in one request. */
  async receiptsFrom(start: number, count: number, { signal }: CallOptions): Promise<unknown[]> {
    const query = { start, end: start + count };
    return (await this.http.text('/v1/export', { query, signal })).split('\n', count).map(objectIn);
  }

  /** A checkpoint comes without its handovers, so they are asked for if the pinned key did not sign it. */
  async openCheckpoint(note: string): Promise<Checkpoint> {
    const { key } = (await this.pins()).verifier;
    demand(typeof note === 'string', 'answer', 'it has no checkpoint');
    let result = verifyCheckpoint(note, key);
    if (!result.ok && result.part === 'key')
      result = verifyCheckpoint(note, key, (await this.http.data<LogInfo>('/v1/log')).handovers);
    if (!result.ok) throw new VerificationError(result.part, result.reason);
    return result.checkpoint;
  }

  /** Opens the receipt of this caller's write, which must record what was sent. */
  async openOwn(receipt: unknown, expected: Expected): Promise<Proven> {
    const record = await this.open(receipt);
    demandMatch(record, expected);
    const isOwn = !this.agentId || expected.byAnyone || isSameFact(record.actor, this.agentId);
    demand(isOwn, 'request', `it is a write by ${record.actor}, not by ${String(this.agentId)}`);
    return record;
  }

  /** Sends a write and proves that it was recorded. `vet` holds its data against that record. */
  append<Data, Sent>(
    { route, schema, body: original, query, expect, ...options }: Write<Sent>,
    vet: (data: Data, record: Proven, expected: Expected) => Data | Promise<Data>,
  ): Promise<Written<Data>> {
    return underOneKey(options, async (call) => {
      const body = snapshotOf(original);
      // Pinned first, so that a write is never made which could not then be verified.
      await this.pins(call.signal);
      const { data, receipt } = await this.http.json<Written<Data>>(route, {
        ...call,
        body,
        query,
      });
      const expected = expect(asRead(schema, body));
      return { data: await vet(data, await this.openOwn(receipt, expected), expected), receipt };
    });
  }

  write<Data, Sent>(write: Write<Sent>): Promise<Written<Data>> {
    return this.append<Data, Sent>(write, (data, record, { byAnyone }) => {
      demandAgreement(data, byAnyone ? {} : statedBy(record));
      const { id = record.id } = data as { id?: string };
      const isAboutIt = id === record.id || write.route.toLowerCase().split('/').includes(id);
      demand(isAboutIt, 'answer', 'its id is not the one in the log');
      return data;
    });
  }
}

export const statedBy = ({ at, facts, content }: Proven) => ({ at, ...facts, ...content });
