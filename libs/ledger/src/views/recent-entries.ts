import { isFlatAndSorted } from '#proof';
import { entryFrom, type Entry, type Recorded } from '../record.js';

/** About 30 MB, and a second of the fastest writing. Views further behind read the database. */
const MAX_ENTRIES = 50_000;

/** An entry that views can share, or else a leaf for each to parse. */
type Held = Entry | string;

/** Where the facts are flat, as most are, a copy equals the parsed leaf and costs far less. */
function hold(record: Recorded): Held {
  const { actor, at, commitment, facts: given, id, index, stream, type, v, version } = record;
  if (!isFlatAndSorted(given)) return record.leaf;
  const facts: Record<string, unknown> = {};
  for (const key in given) {
    const fact = given[key];
    // JSON has no undefined, and no negative zero.
    if (fact !== undefined) facts[key] = fact === 0 ? 0 : fact;
  }
  Object.freeze(facts);
  return { actor, at, commitment, facts, id, index, stream, type, v, version };
}

/** What this process has committed with no other's in between, so that views need not read it back. */
export class RecentEntries {
  private first = 0;
  private types: string[] = [];
  private held: Held[] = [];

  /** The index after the last that is held. */
  private get end(): number {
    return this.first + this.held.length;
  }

  add(records: Recorded[]): void {
    for (const record of records) {
      if (record.index !== this.end) [this.first, this.types, this.held] = [record.index, [], []];
      this.types.push(record.type);
      this.held.push(hold(record));
    }
    if (this.held.length > MAX_ENTRIES) this.dropBefore(this.end - MAX_ENTRIES / 2);
  }

  dropBefore(index: number): void {
    const count = this.held.splice(0, index - this.first).length;
    this.types.splice(0, count);
    this.first += count;
  }

  /** Undefined unless the whole stretch is held. */
  typesIn(start: number, end: number): string[] | undefined {
    if (!this.holds(start, end)) return undefined;
    return [...new Set(this.types.slice(start - this.first, end - this.first))];
  }

  /** Undefined unless the whole stretch is held. */
  entriesIn(start: number, end: number, types: readonly string[]): Entry[] | undefined {
    if (!this.holds(start, end)) return undefined;
    const offset = start - this.first;
    return this.held
      .slice(offset, end - this.first)
      .filter((_, i) => types.includes(this.types[offset + i] as string))
      .map((held) => (typeof held === 'string' ? entryFrom(held) : held));
  }

  private holds(start: number, end: number): boolean {
    return this.first <= start && start <= end && end <= this.end;
  }
}
