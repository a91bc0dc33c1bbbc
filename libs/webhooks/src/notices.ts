import { Injectable } from '@nestjs/common';
import { LogStore, receiptOf, type Proven } from '#ledger';
import { liveEventOf, type LiveEvent } from '#schemas';

/** Larger content is left for the reader to fetch: common web frameworks refuse a body of 100 kB. */
const MAX_CONTENT_BYTES = 32 * 1024;

/** Reads records to tell of, with their proofs, and their content unless that is large. */
@Injectable()
export class Notices {
  constructor(private readonly store: LogStore) {}

  async at(indexes: readonly number[]): Promise<Proven[]> {
    const proven = await this.store.proveAll({ indexes });
    await this.store.withContent(
      proven.filter(({ contentBytes }) => contentBytes <= MAX_CONTENT_BYTES),
    );
    return proven;
  }
}

export function eventOf(proven: Proven, withContent: boolean): LiveEvent {
  const receipt = receiptOf(proven);
  return liveEventOf(proven.record, withContent ? receipt : { ...receipt, content: undefined });
}
