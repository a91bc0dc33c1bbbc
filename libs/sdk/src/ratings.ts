import {
  ratingBatchRequest,
  type RatingBatchRequest,
  type RatingRequest,
  type Receipt,
  type RecordedBatch,
} from '#schemas';
import { asRead, type Session } from './session.js';
import type { CallOptions } from './transport.js';
import { demand, type Expected } from './verifier.js';

export function expectRating({ comment, purchaseId, ...facts }: RatingRequest): Expected {
  return { type: 'reputation.rated', facts: { ...facts, purchaseId }, content: { comment } };
}

/** A batch is answered without receipts. Its records are neighbours, so one export brings them all. */
export async function rateInBatch(
  session: Session,
  body: RatingBatchRequest,
  options: CallOptions,
): Promise<RecordedBatch & { receipts: Receipt[] }> {
  const { http } = session;
  await session.pins(options.signal);
  const batch = await http.json<RecordedBatch>('/v1/reputation-events/batch', { ...options, body });
  const { events } = asRead(ratingBatchRequest, body);
  const start = batch.data[0]?.index;
  demand(start !== undefined && batch.data.length === events.length, 'answer', 'it omits ratings');
  await session.openCheckpoint(batch.checkpoint);

  const exported = await session.receiptsFrom(start, events.length, options);
  const receipts: Receipt[] = [];
  for (const [i, event] of events.entries()) {
    const { id, index, receipt } = await session.openOwn(exported[i], expectRating(event));
    const stated = batch.data[i];
    const isStated = stated?.id === id && stated.index === index && index === start + i;
    demand(isStated, 'answer', `rating ${i} is not where it is said to be`);
    receipts.push(receipt);
  }
  return { ...batch, receipts };
}
