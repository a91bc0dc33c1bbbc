import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Streams } from '#ledger';
import { Database, Problem } from '#platform';
import type { FeedbackView } from '#schemas';
import { feedbackAggregate } from './feedback.aggregate.js';

const noFeedback = (purchaseId: string) =>
  new Problem(
    404,
    'feedback_not_found',
    `No feedback has been relayed for purchase ${purchaseId}. It needs work that was judged, a vouched buyer, a seller with an identity and, on Base Sepolia, a payout that is final.`,
  );

export class GetFeedback extends Query<FeedbackView> {
  constructor(readonly purchaseId: string) {
    super();
  }
}

@QueryHandler(GetFeedback)
export class GetFeedbackHandler implements IQueryHandler<GetFeedback> {
  constructor(private readonly streams: Streams) {}

  async execute({ purchaseId }: GetFeedback): Promise<FeedbackView> {
    const { state } = await this.streams.load(feedbackAggregate, purchaseId);
    if (!state) throw noFeedback(purchaseId);
    return state;
  }
}

/** The exact text whose hash is on chain. */
export class GetFeedbackFile extends Query<string> {
  constructor(readonly purchaseId: string) {
    super();
  }
}

@QueryHandler(GetFeedbackFile)
export class GetFeedbackFileHandler implements IQueryHandler<GetFeedbackFile> {
  constructor(private readonly database: Database) {}

  async execute({ purchaseId }: GetFeedbackFile): Promise<string> {
    const [row] = await this.database.query<{ body: string }>(
      'SELECT body FROM feedback_files WHERE purchase_id = $1',
      [purchaseId],
    );
    if (!row) throw noFeedback(purchaseId);
    return row.body;
  }
}
