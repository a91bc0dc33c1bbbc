import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import { notFound, Problem, unavailable } from '#platform';
import { Ledger, type Author } from './ledger.js';
import { LogStore, type ReadOptions } from './log-store.js';
import type { Appended, LogEvent, Recorded } from './record.js';
import { VersionConflict } from './reservation.js';

const MAX_ATTEMPTS = 10;

/** An event goes to the stream that was read, unless it opens one of its own. */
type Decided<Event> = Event | (LogEvent & { id: string; stream: string });

export type Decision<Event, Refusal> =
  { ok: true; events: Decided<Event>[] } | { ok: false; refusal: Refusal | 'not_found' };

/** How one kind of stream folds into a state, and how its rules' refusals reach a caller. */
export interface Aggregate<State, Event extends LogEvent, Refusal extends string> {
  /** Its streams are named `<kind>/<id>`. */
  kind: string;
  initial: State;
  evolve: (state: State, record: Recorded<Event>) => State;
  refusals: Record<Refusal, [status: number, detail: string]>;
}

export function problemOf<Refusal extends string>(
  { kind, refusals }: Pick<Aggregate<unknown, LogEvent, Refusal>, 'kind' | 'refusals'>,
  refusal: Refusal | 'not_found',
  id: string,
): Problem {
  if (refusal === 'not_found') return notFound(kind, id);
  const [status, detail] = refusals[refusal];
  return new Problem(status, refusal, detail);
}

export interface Loaded<State, Event extends LogEvent> {
  state: State;
  records: Recorded<Event>[];
}

@Injectable()
export class Streams {
  constructor(
    private readonly ledger: Ledger,
    private readonly store: LogStore,
  ) {}

  async load<State, Event extends LogEvent>(
    aggregate: Aggregate<State, Event, never>,
    id: string,
    options?: ReadOptions,
  ): Promise<Loaded<State, Event>> {
    const records = await this.store.stream<Event>(`${aggregate.kind}/${id}`, options);
    return { state: records.reduce(aggregate.evolve, aggregate.initial), records };
  }

  /**
   * Folds the stream, decides, and appends at the version that was read, trying again if another
   * writer got in between. Resolves to null if there was nothing to record.
   */
  async decide<State, Event extends LogEvent, Refusal extends string>(
    author: Author,
    aggregate: Aggregate<State, Event, Refusal>,
    id: string,
    decide: (state: State) => Decision<NoInfer<Event>, NoInfer<Refusal>>,
    options?: ReadOptions,
  ): Promise<Appended<Event> | null> {
    const stream = `${aggregate.kind}/${id}`;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const { state, records } = await this.load(aggregate, id, options);
      const decision = decide(state);
      if (!decision.ok) throw problemOf(aggregate, decision.refusal, id);
      if (decision.events.length === 0) return null;

      let version = records.length;
      const drafts = decision.events.map((event) =>
        'stream' in event
          ? { ...event, expectedVersion: 0 }
          : { ...event, stream, expectedVersion: version++ },
      );
      try {
        return await this.ledger.append<LogEvent>(author, drafts);
      } catch (error) {
        if (!(error instanceof VersionConflict)) throw error;
      }
    }
    throw unavailable(
      'contended',
      `Too many writes are competing for ${stream}. Nothing was recorded.`,
    );
  }

  /** `decide`, for a rule that always either records or refuses. */
  async record<State, Event extends LogEvent, Refusal extends string>(
    ...args: Parameters<typeof this.decide<State, Event, Refusal>>
  ): Promise<Appended<Event>> {
    const appended = await this.decide(...args);
    assert(appended, 'the decision records something');
    return appended;
  }

  /** The answer to a harmless repeat: the latest record of this type, which made it needless. */
  async earlier<Event extends LogEvent>(
    stream: string,
    type: Event['type'],
  ): Promise<Appended<Event>> {
    const record = (await this.store.stream(stream)).findLast(
      (candidate) => candidate.type === type,
    );
    const appended = record && (await this.store.prove<Event>({ id: record.id }));
    assert(appended, `${stream} holds a ${type}`);
    return appended;
  }

  /** Resolves when this process appends to the stream, or after the pause, whichever is first. */
  nextChange(stream: string, pauseMs: number): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        clearTimeout(timer);
        this.ledger.commits.off('commit', onCommit);
        resolve();
      };
      const onCommit = (records: Recorded[]) => {
        if (records.some((record) => record.stream === stream)) done();
      };
      const timer = setTimeout(done, pauseMs);
      this.ledger.commits.on('commit', onCommit);
    });
  }
}
