import type { QueryBus } from '@nestjs/cqrs';
import DataLoader from 'dataloader';
import type { LightMyRequestResponse } from 'fastify';
import { GetCheck } from '#checks';
import type { Receipts } from '#ledger';
import { ANONYMOUS, Problem, type Caller, type InnerRequest } from '#platform';
import { GetPurchase, GetService } from '#purchases';
import { GetAgentProfile } from '#reputation';
import type { Receipt } from '#schemas';
import type { RecordFeed } from '#webhooks';

const MAX_ANSWER_BYTES = 32 * 1024 * 1024;

const answerTooLarge = () =>
  new Problem(
    400,
    'answer_too_large',
    `The answer is larger than the limit of ${MAX_ANSWER_BYTES} bytes. Ask for a smaller page, or for less content.`,
  );

export interface Services {
  queries: QueryBus;
  receipts: Receipts;
  feed: RecordFeed;
}

/** Loads each thing once. The ledger joins the reads of one turn into one query. */
function eachOnce<Value>(load: (id: string) => Promise<Value>) {
  return new DataLoader((ids: readonly string[]) =>
    Promise.all(ids.map((id) => load(id).catch((error: unknown) => error as Error))),
  );
}

function receiptsFor(caller: Caller, receipts: Receipts) {
  return new DataLoader<string, Receipt>(async (ids) => {
    const found = await receipts.find(caller, { ids }, { maxContentBytes: MAX_ANSWER_BYTES });
    const byId = new Map(found.map((receipt) => [receipt.id, receipt]));
    return ids.map((id) => byId.get(id) ?? answerTooLarge());
  });
}

/** Links load the public view, so a page of them costs the same whatever content lies behind. */
function loadersFor(caller: Caller, { queries, receipts }: Services) {
  return {
    agent: eachOnce((id) => queries.execute(new GetAgentProfile(id, { fresh: false }))),
    service: eachOnce((id) => queries.execute(new GetService(id))),
    purchase: eachOnce((id) => queries.execute(new GetPurchase(ANONYMOUS, id))),
    check: eachOnce((id) => queries.execute(new GetCheck(ANONYMOUS, id))),
    receipt: receiptsFor(ANONYMOUS, receipts),
    receiptWithContent: receiptsFor(caller, receipts),
  };
}

/** What the resolvers of one answer share. */
export class Context {
  readonly loaders: ReturnType<typeof loadersFor>;
  private bytes = 0;

  constructor(
    readonly caller: Caller,
    readonly ip: string,
    /** Calls the REST API as the caller. */
    readonly send: (request: InnerRequest) => Promise<LightMyRequestResponse>,
    readonly services: Services,
  ) {
    this.loaders = loadersFor(caller, services);
  }

  /** Aliases and links can repeat one large value many times, so the answer is counted as it grows. */
  counted<Value>(value: Value): Value {
    if (this.bytes <= MAX_ANSWER_BYTES && value)
      this.bytes += (typeof value === 'string' ? value : JSON.stringify(value)).length;
    if (this.bytes > MAX_ANSWER_BYTES) throw answerTooLarge();
    return value;
  }
}
