import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { isAddressEqual } from 'viem/utils';
import { Agents } from '#agents';
import type { FeedbackEntry } from '#chain';
import { LogStore, pageOf, Projections } from '#ledger';
import { Database } from '#platform';
import {
  streamOf,
  type FeedbackEvent,
  type FeedbackQuery,
  type FeedbackView,
  type OutsideFeedback,
  type Page,
  type OutsideFeedbackQuery,
} from '#schemas';
import { evolve } from './domain/feedback.js';
import { feedbackStepsView } from './feedback.view.js';

export class ListFeedback extends Query<Page<FeedbackView>> {
  constructor(readonly filter: FeedbackQuery) {
    super();
  }
}

@QueryHandler(ListFeedback)
export class ListFeedbackHandler implements IQueryHandler<ListFeedback> {
  constructor(
    private readonly projections: Projections,
    private readonly store: LogStore,
    private readonly database: Database,
  ) {}

  async execute({ filter }: ListFeedback): Promise<Page<FeedbackView>> {
    await this.projections.catchUp(feedbackStepsView);
    const { agentId, cursor = Number.MAX_SAFE_INTEGER, limit } = filter;
    const found = await this.database.query<{ index: number; id: string }>(
      `SELECT idx AS index, purchase_id AS id FROM feedback
       WHERE idx < $1 AND ($2::uuid IS NULL OR seller_id = $2) ORDER BY idx DESC LIMIT $3`,
      [cursor, agentId, limit + 1],
    );
    return pageOf(found, filter, async (rows) => {
      const records = await this.store.streams<FeedbackEvent>(
        rows.map(({ id }) => streamOf.feedback(id)),
      );
      return rows.flatMap(
        ({ id }) =>
          records.filter(({ facts }) => facts.purchaseId === id).reduce(evolve, null) ?? [],
      );
    });
  }
}

export class ListOutsideFeedback extends Query<Page<OutsideFeedback>> {
  constructor(
    readonly agentId: string,
    readonly page: OutsideFeedbackQuery,
  ) {
    super();
  }
}

@QueryHandler(ListOutsideFeedback)
export class ListOutsideFeedbackHandler implements IQueryHandler<ListOutsideFeedback> {
  constructor(
    private readonly agents: Agents,
    private readonly database: Database,
  ) {}

  async execute({ agentId, page }: ListOutsideFeedback): Promise<Page<OutsideFeedback>> {
    const { identity } = await this.agents.get(agentId);
    const [row] = await this.database.query<{ entries: string }>(
      'SELECT entries FROM chain_outside_feedback WHERE token_id = $1',
      [identity.status === 'MINTED' ? identity.tokenId : null],
    );
    const entries = JSON.parse(row?.entries ?? '[]') as FeedbackEntry[];
    const rest = entries
      .map((entry, index) => ({ index, entry }))
      .slice(Number(page.cursor ?? -1) + 1)
      .filter(({ entry }) => (page.revoked ?? entry.revoked) === entry.revoked)
      .filter(({ entry }) => isAddressEqual(page.client ?? entry.client, entry.client));
    return pageOf(rest, page, (rows) =>
      rows.map(({ entry }) => ({ bound: false as const, ...entry })),
    );
  }
}
