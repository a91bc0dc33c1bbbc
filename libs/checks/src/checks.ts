import assert from 'node:assert';
import { Inject, Injectable } from '@nestjs/common';
import {
  ContentAccess,
  LogStore,
  Streams,
  Writes,
  type Appended,
  type Recorded,
  type Write,
} from '#ledger';
import { notFound, STOPPING, unavailable, type Caller } from '#platform';
import { streamOf, type CheckEvent, type CheckRequest, type CheckView } from '#schemas';
import { pendingViewOf, summaryOf, viewOf } from './domain/check.js';
import type { CheckStreamEvent } from './domain/queued-check.js';
import { RunCheck } from './run-check.js';

/** How soon a step that another node recorded is noticed. */
const POLL_MS = 250;

type CheckRecord = Recorded<CheckStreamEvent>;

/** Gives up waiting when it returns true. */
export type Impatience = () => boolean;

export function afterSeconds(seconds = 0): Impatience {
  const deadline = Date.now() + seconds * 1000;
  return () => Date.now() >= deadline;
}

/** Starts checks and follows them to their verdicts. */
@Injectable()
export class Checks {
  constructor(
    private readonly writes: Writes,
    private readonly store: LogStore,
    private readonly streams: Streams,
    private readonly access: ContentAccess,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
  ) {}

  /** The record of the verdict or, if the caller gives up first, of the request. */
  async run(
    write: Write & { address?: string },
    request: CheckRequest,
    givesUp: Impatience,
  ): Promise<Appended<CheckStreamEvent>> {
    const appended = await this.writes.run(new RunCheck(write, request));
    const { record } = appended;
    if (record.type !== 'check.requested') return appended;
    const { checkId: id } = record.facts;
    if (!(await this.recordsOf(id, givesUp)).some(isVerdict)) return appended;
    const recorded = await this.store.prove<CheckEvent>({ id });
    assert(recorded, 'a verdict that was read can be proved');
    return recorded;
  }

  /**
   * What `POST /v1/checks` does, for a caller in this process that wants only the verdict. It takes
   * a caller with no key, whose cap is that of its `address`. If it rejects, the check carries on.
   */
  async runToEnd(
    write: Write,
    request: CheckRequest,
    { signal, address }: { signal?: AbortSignal; address?: string } = {},
  ): Promise<Appended<CheckEvent>> {
    signal?.throwIfAborted();
    const appended = await this.run({ ...write, address }, request, () => !!signal?.aborted);
    const { record } = appended;
    if (isVerdict(record)) return { ...appended, record };
    signal?.throwIfAborted();
    throw unavailable('stopping', 'This server is shutting down.');
  }

  /** A check's records, without content, as they come, until its verdict or until the caller gives up. */
  async *follow(id: string, givesUp: Impatience): AsyncGenerator<CheckRecord> {
    const stream = streamOf.check(id);
    for (let seen = 0; ;) {
      const isLast = givesUp() || this.stopping.aborted;
      // Begun before the read, so that a commit during it is not missed.
      const change = isLast ? undefined : this.streams.nextChange(stream, POLL_MS);
      const records = await this.store.stream<CheckStreamEvent>(stream);
      if (records.length === 0) throw notFound('check', id);
      yield* records.slice(seen);
      seen = records.length;
      if (isLast || records.some(isVerdict)) return;
      await change;
    }
  }

  async recordsOf(id: string, givesUp: Impatience): Promise<CheckRecord[]> {
    const records = [];
    for await (const record of this.follow(id, givesUp)) records.push(record);
    return records;
  }

  /** The check whose records these are, with its findings if the caller may read them. */
  async viewFor(caller: Caller, records: CheckRecord[]): Promise<CheckView> {
    const [first] = records;
    const verdict = records.find(isVerdict);
    if (!verdict) {
      assert(first?.type === 'check.requested', 'a check begins with its request or its verdict');
      return pendingViewOf(first);
    }
    if (!(await this.access.mayRead(caller, verdict))) return summaryOf(verdict);
    const [whole] = await this.store.at<CheckEvent>([verdict.index], { contentOf: [verdict.type] });
    return viewOf(whole ?? verdict);
  }
}

export const isVerdict = (record: CheckRecord): record is Recorded<CheckEvent> =>
  record.type === 'check.recorded';
