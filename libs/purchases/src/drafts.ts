import {
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import { askChain, Chain } from '#chain';
import { ContentAccess, Ledger, LogStore, newId, WriteCommand, type Appended } from '#ledger';
import { ownAgentId, Problem, type Caller } from '#platform';
import { streamOf, type DraftEvent, type PurchaseRequest } from '#schemas';
import { instantOf, secondsOf } from './domain/purchase.js';
import { Quotes } from './quotes.js';

const DRAFT_SECONDS = 600;

/** For a client that names its order in one request, and pays in another. */
export class DraftOrder extends WriteCommand<DraftEvent, PurchaseRequest & { maxPrice?: bigint }> {}

@CommandHandler(DraftOrder)
export class DraftOrderHandler implements ICommandHandler<DraftOrder> {
  constructor(
    private readonly ledger: Ledger,
    private readonly quotes: Quotes,
    private readonly chain: Chain,
  ) {}

  async execute({ write, body }: DraftOrder): Promise<Appended<DraftEvent>> {
    const { serviceId, payload, maxPrice } = body;
    const buyerId = ownAgentId(write.caller);
    const { sellerId, price: amount } = await this.quotes.vet(buyerId, body);
    if (maxPrice !== undefined && maxPrice < BigInt(amount)) {
      const detail = `The service costs ${amount}, and only ${maxPrice} was offered.`;
      throw new Problem(422, 'offer_too_low', detail);
    }
    const purchaseId = newId();
    const expiresAt = instantOf((await askChain(this.chain.now())) + DRAFT_SECONDS);
    return this.ledger.append<DraftEvent>(write, [
      {
        type: 'order.drafted',
        stream: streamOf.draft(purchaseId),
        expectedVersion: 0,
        facts: { purchaseId, serviceId, buyerId, sellerId, amount, expiresAt },
        content: { payload },
      },
    ]);
  }
}

export type OrderDraft = DraftEvent['facts'] & {
  receiptId: string;
  expired: boolean;
  /** For those who may read it, unless it has been erased. */
  payload: DraftEvent['content']['payload'] | undefined;
};

export class GetDraft extends Query<OrderDraft | null> {
  constructor(
    readonly caller: Caller,
    readonly purchaseId: string,
  ) {
    super();
  }
}

@QueryHandler(GetDraft)
export class GetDraftHandler implements IQueryHandler<GetDraft> {
  constructor(
    private readonly store: LogStore,
    private readonly access: ContentAccess,
    private readonly chain: Chain,
  ) {}

  async execute({ caller, purchaseId }: GetDraft): Promise<OrderDraft | null> {
    const [record] = await this.store.stream<DraftEvent>(streamOf.draft(purchaseId), {
      contentOf: caller.role === 'anonymous' ? [] : ['order.drafted'],
    });
    if (!record) return null;
    const { id: receiptId, facts, content } = record;
    const expired = (await askChain(this.chain.now())) >= secondsOf(facts.expiresAt);
    const readable = await this.access.mayRead(caller, record);
    return { ...facts, receiptId, expired, payload: readable ? content?.value.payload : undefined };
  }
}
