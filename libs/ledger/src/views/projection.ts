import type { EntityManager } from 'typeorm';
import type { Entry, LogEvent } from '../record.js';

interface View<Event extends LogEvent> {
  readonly name: string;
  /** Raising it has the view rebuilt at the next start. */
  readonly version: number;
  readonly tables: readonly string[];
  readonly types: readonly Event['type'][];
}

interface Applying<Event extends LogEvent> {
  /** Runs in the transaction that moves the cursor. Use `manager` alone: the embedded database has one backend. */
  apply(manager: EntityManager, entries: Entry<Event>[]): Promise<void>;
}

interface Covering {
  /** For a view of every record: reads what it needs of these, and returns how far it came. */
  cover(manager: EntityManager, start: number, end: number): Promise<number>;
}

/** A view of the log. It is given leaves only, so it holds no content and can always be rebuilt. */
export type Projection<Event extends LogEvent = LogEvent> = View<Event> &
  (Applying<Event> | Covering);
