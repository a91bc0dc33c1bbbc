import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Projections } from '#ledger';
import { Database } from '#platform';
import type { ModelCard } from '#schemas';
import { verdictsView } from '../verdicts.view.js';
import { TALLY } from './votes.view.js';

export class ListModelCards extends Query<ModelCard[]> {}

@QueryHandler(ListModelCards)
export class ListModelCardsHandler implements IQueryHandler<ListModelCards> {
  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
  ) {}

  async execute(): Promise<ModelCard[]> {
    await this.projections.catchUp(verdictsView);
    return this.database.query<ModelCard>(
      `SELECT family, array_agg(DISTINCT voter) AS voters, ${TALLY},
         sum(said_true) AS "saidTrue", sum(said_false) AS "saidFalse",
         sum(said_unsure) AS "saidUnsure", sum(agreed) AS agreed, sum(opposed) AS opposed,
         sum(input_tokens)::bigint AS "inputTokens", sum(output_tokens)::bigint AS "outputTokens",
         sum(cost_micros)::bigint AS "costMicros"
       FROM quorum_votes GROUP BY family ORDER BY family`,
    );
  }
}
