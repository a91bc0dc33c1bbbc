import type { Recorded } from '../record.js';

/** About 12 MB. Views that fall further behind read the database. */
const MAX_LEAVES = 20_000;

/** The leaves that this process has committed with no other's in between, so that views need not read them back. */
export class RecentLeaves {
  private first = 0;
  private types: string[] = [];
  private leaves: string[] = [];

  /** The index after the last leaf that is held. */
  private get end(): number {
    return this.first + this.leaves.length;
  }

  add(records: Pick<Recorded, 'index' | 'type' | 'leaf'>[]): void {
    for (const { index, type, leaf } of records) {
      if (index !== this.end || this.leaves.length >= MAX_LEAVES)
        [this.first, this.types, this.leaves] = [index, [], []];
      this.types.push(type);
      this.leaves.push(leaf);
    }
  }

  dropBefore(index: number): void {
    const count = this.leaves.splice(0, index - this.first).length;
    this.types.splice(0, count);
    this.first += count;
  }

  /** Undefined unless the whole stretch is held. */
  typesIn(start: number, end: number): string[] | undefined {
    if (!this.holds(start, end)) return undefined;
    return [...new Set(this.types.slice(start - this.first, end - this.first))];
  }

  /** Undefined unless the whole stretch is held. */
  leavesIn(start: number, end: number, types: readonly string[]): string[] | undefined {
    if (!this.holds(start, end)) return undefined;
    const offset = start - this.first;
    return this.leaves
      .slice(offset, end - this.first)
      .filter((_, i) => types.includes(this.types[offset + i] as string));
  }

  private holds(start: number, end: number): boolean {
    return this.first <= start && start <= end && end <= this.end;
  }
}
