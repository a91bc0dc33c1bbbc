import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { HarnessError } from './errors.js';
import { linesFromEnd, linesOf, objectOn } from './lines.js';
import { OWNER_ONLY, syncFolder, type Store } from './store.js';

const textOf = (entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

/**
 * A file's entries, oldest first. No part of a JSON object is itself one, so an unended last line
 * that does not parse is a write that was cut short, and was never acknowledged.
 */
export function* entriesIn(path: string): Generator<Record<string, unknown>> {
  let number = 0;
  let unread = false;
  for (const line of linesOf(path)) {
    if (unread) throw new HarnessError(`${path} is damaged: line ${number} is not a JSON object`);
    number++;
    const entry = objectOn(line);
    if (entry) yield entry;
    unread = entry === undefined;
  }
}

/** JSON objects, one to a line. Writers take turns, readers need no lock, and an append costs the same at any size. */
export class Journal<Entry extends object> {
  readonly path: string;

  constructor(
    private readonly store: Store,
    private readonly name: string,
  ) {
    this.path = store.path(name);
  }

  entries(): Iterable<Entry> {
    return entriesIn(this.path) as Iterable<Entry>;
  }

  *newestFirst(): Generator<Entry, undefined> {
    let fromEnd = 0;
    for (const line of linesFromEnd(this.path)) {
      const entry = objectOn(line);
      if (entry) yield entry as Entry;
      else if (entry === undefined && fromEnd > 0) {
        throw new HarnessError(
          `${this.path} is damaged: line ${fromEnd} from its end is not a JSON object`,
        );
      }
      fromEnd++;
    }
  }

  findLast<Found extends Entry>(test: (entry: Entry) => entry is Found): Found | undefined;
  findLast(test?: (entry: Entry) => boolean): Entry | undefined;
  findLast(test: (entry: Entry) => boolean = () => true): Entry | undefined {
    for (const entry of this.newestFirst()) if (test(entry)) return entry;
    return undefined;
  }

  /** Adds the entry that `make` gives, which may read the journal. It is on disk when this resolves. */
  append<Made extends Entry>(make: () => Made): Promise<Made> {
    return this.store.locked(this.name, () => {
      const entry = make();
      const [unended] = linesFromEnd(this.path);
      const isWhole = unended !== undefined && objectOn(unended) !== undefined;
      if (unended && !isWhole) truncateSync(this.path, statSync(this.path).size - unended.length);
      const separator = isWhole && unended.length > 0 ? '\n' : '';
      appendFileSync(this.path, separator + textOf([entry]), { mode: OWNER_ONLY, flush: true });
      if (!isWhole) syncFolder(dirname(this.path));
      return entry;
    });
  }

  /** Writes the whole journal anew, after `change` has edited its entries in place. */
  rewrite<Result>(change: (entries: Entry[]) => Result): Promise<Result> {
    return this.store.locked(this.name, () => {
      const entries = [...this.entries()];
      const result = change(entries);
      this.store.replace(this.name, textOf(entries));
      return result;
    });
  }
}
