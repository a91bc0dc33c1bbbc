import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { HarnessError } from './errors.js';
import { linesFromEnd, linesOf, objectOn } from './lines.js';
import { OWNER_ONLY, syncFolder, type Store } from './store.js';

const textOf = (entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

const damaged = (path: string, line: string) =>
  new HarnessError(`${path} is damaged: ${line} is not a JSON object`);

/**
 * No part of a JSON object is itself one, so an unended last line that does not parse is a write that
 * was cut short, and was never acknowledged. But no write holds a CR: that is many entries, saved anew.
 */
function demandCutShort(path: string, unended: Buffer): void {
  if (unended.includes('\r')) throw damaged(path, 'its last line, which holds a CR,');
}

/** A file's entries, oldest first. */
export function* entriesIn(path: string): Generator<Record<string, unknown>> {
  let number = 0;
  let unread: Buffer | undefined;
  for (const line of linesOf(path)) {
    if (unread) throw damaged(path, `line ${number}`);
    number++;
    const entry = objectOn(line);
    if (entry) yield entry;
    else if (entry === undefined) unread = line;
  }
  if (unread) demandCutShort(path, unread);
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
      else if (entry === undefined) {
        if (fromEnd > 0) throw damaged(this.path, `line ${fromEnd} from its end`);
        demandCutShort(this.path, line);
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
      if (unended && !isWhole) {
        demandCutShort(this.path, unended);
        truncateSync(this.path, statSync(this.path).size - unended.length);
      }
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
