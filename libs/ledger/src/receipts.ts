import { Injectable } from '@nestjs/common';
import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { notFound, type Caller } from '#platform';
import { id, type Receipt } from '#schemas';
import { ContentAccess } from './content-access.js';
import { LogStore, type Lookup } from './log-store.js';
import { receiptOf } from './record.js';

export interface ReceiptOptions {
  /** The list ends early, though never before its first receipt, where its content would pass this. */
  maxContentBytes?: number;
}

/** Receipts in log order, with the content that a caller may read, in a fixed number of queries. */
@Injectable()
export class Receipts {
  constructor(
    private readonly store: LogStore,
    private readonly access: ContentAccess,
  ) {}

  at(caller: Caller, indexes: readonly number[], options?: ReceiptOptions): Promise<Receipt[]> {
    return this.find(caller, { indexes }, options);
  }

  async find(
    caller: Caller,
    lookup: Lookup,
    { maxContentBytes = Infinity }: ReceiptOptions = {},
  ): Promise<Receipt[]> {
    const found = await this.store.proveAll(lookup);
    const readable = await Promise.all(
      found.map(({ record }) => this.access.mayRead(caller, record)),
    );
    let bytes = 0;
    const kept = found.filter(({ contentBytes }, i) => {
      if (readable[i]) bytes += contentBytes;
      return i === 0 || bytes <= maxContentBytes;
    });
    await this.store.withContent(kept.filter((_, i) => readable[i]));
    return kept.map((proven, i) =>
      readable[i] ? receiptOf(proven) : { ...receiptOf(proven), content: undefined },
    );
  }
}

export class GetReceipt extends Query<Receipt> {
  constructor(
    readonly caller: Caller,
    /** A receipt's id, or its leaf hash in hex. */
    readonly reference: string,
  ) {
    super();
  }
}

function lookupFor(reference: string): Lookup | null {
  const leafHash = /^(?:0x)?([0-9a-f]{64})$/i.exec(reference)?.[1];
  if (leafHash) return { leafHash };
  return id.safeParse(reference).success ? { ids: [reference] } : null;
}

@QueryHandler(GetReceipt)
export class GetReceiptHandler implements IQueryHandler<GetReceipt> {
  constructor(private readonly receipts: Receipts) {}

  async execute({ caller, reference }: GetReceipt): Promise<Receipt> {
    const lookup = lookupFor(reference);
    const [receipt] = lookup ? await this.receipts.find(caller, lookup) : [];
    if (!receipt) throw notFound('receipt', reference);
    return receipt;
  }
}
