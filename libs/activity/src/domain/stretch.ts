import type { Entry } from '#ledger';
import { ALL_TIME, INTERVAL_MS, Tally } from './counts.js';
import { isOfType, ROLE_BITS, termsOf, type Criteria, type Term } from './terms.js';

/** Long enough that an agent's many ratings share a row, and short enough to search in memory. */
export const STRETCH_RECORDS = 8192;

interface Noted {
  type: string;
  atMs: number;
  terms: Term[];
}

/** Consecutive records, as the index sees them. One that is only to be stored may have gaps. */
export class Stretch {
  readonly minutes = new Tally(INTERVAL_MS.minute);
  private readonly records: Noted[] = [];

  constructor(readonly first: number) {}

  get end(): number {
    return this.first + this.records.length;
  }

  add(entry: Entry): void {
    const atMs = Date.parse(entry.at);
    this.records[entry.index - this.first] = { type: entry.type, atMs, terms: termsOf(entry) };
    this.minutes.count(atMs, entry);
  }

  /** Indexes, newest first. */
  find({ terms, type, fromMs, toMs }: Criteria, before: number, limit: number): number[] {
    const found: number[] = [];
    for (let index = Math.min(before, this.end) - 1; found.length < limit; index--) {
      const record = this.records[index - this.first];
      if (!record) break;
      const has = (wanted: Term) =>
        record.terms.some(({ term, roles }) => term === wanted.term && roles & wanted.roles);
      const inPeriod = record.atMs >= fromMs && record.atMs < toMs;
      if (inPeriod && isOfType(record.type, type) && terms.every(has)) found.push(index);
    }
    return found;
  }

  /** For each term and type, its places: offsets in the stretch, with the roles in the low bits. */
  termRows() {
    const byType = new Map<string, Map<string, number[]>>();
    this.records.forEach(({ type, terms }, offset) => {
      const byTerm = byType.get(type) ?? new Map<string, number[]>();
      byType.set(type, byTerm);
      for (const { term, roles } of terms) {
        const places = byTerm.get(term) ?? [];
        if (places.length === 0) byTerm.set(term, places);
        places.push((offset << ROLE_BITS) | roles);
      }
    });
    return [...byType].flatMap(([type, byTerm]) =>
      [...byTerm].map(([term, places]) => ({
        term,
        first: this.first,
        type,
        places,
        roles: places.reduce((all, place) => all | place) % 2 ** ROLE_BITS,
      })),
    );
  }

  countRows() {
    return [...Object.values(INTERVAL_MS), ALL_TIME].flatMap((width) =>
      [...new Tally(width).merge(this.minutes).periods].flatMap(([start, sums]) =>
        [...sums].map(([measure, sum]) => ({ width, start, measure, sum: String(sum) })),
      ),
    );
  }
}
