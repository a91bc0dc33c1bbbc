import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { entryFrom, type Entry } from '#ledger';
import { Database } from '#platform';
import { streamOf, type EventOf } from '#schemas';
import { idsNamedIn, purchaseNamedIn } from './domain/audience.js';

const ORDERS = {
  name: 'orders of purchases',
  text: `SELECT leaf FROM records WHERE stream = ANY($1) AND version = 1 AND type = 'purchase.ordered'`,
};

/** Tells whom records concern: whoever they name, and both sides of the purchase that they name. */
@Injectable()
export class Parties {
  private readonly ofPurchases = new LRUCache<string, string[]>({ max: 20_000 });

  constructor(private readonly database: Database) {}

  /** The entries that concern each id, in the order given. */
  async group(entries: Entry[]): Promise<Map<string, Entry[]>> {
    const sides = await this.sidesOf(entries.flatMap((entry) => purchaseNamedIn(entry) ?? []));
    const groups = new Map<string, Entry[]>();
    for (const entry of entries) {
      for (const id of [...idsNamedIn(entry), ...(sides.get(purchaseNamedIn(entry)) ?? [])]) {
        const group = groups.get(id);
        if (!group) groups.set(id, [entry]);
        else if (group.at(-1) !== entry) group.push(entry);
      }
    }
    return groups;
  }

  private async sidesOf(purchaseIds: string[]) {
    const sides = new Map<string | undefined, string[] | undefined>(
      purchaseIds.map((id) => [id, this.ofPurchases.get(id)]),
    );
    const unknown = [...new Set(purchaseIds)].filter((id) => !sides.get(id));
    if (unknown.length === 0) return sides;
    const rows = await this.database.query<{ leaf: string }>(ORDERS, [
      unknown.map(streamOf.purchase),
    ]);
    for (const { leaf } of rows) {
      const { purchaseId, buyerId, sellerId } = entryFrom<EventOf<'purchase.ordered'>>(leaf).facts;
      sides.set(purchaseId, [buyerId, sellerId]);
      this.ofPurchases.set(purchaseId, [buyerId, sellerId]);
    }
    return sides;
  }
}
