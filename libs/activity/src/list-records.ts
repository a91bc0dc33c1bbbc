import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type {
  ListedRating,
  Page,
  RatingEvent,
  RatingsQuery,
  RecordsQuery,
  RecordSummary,
} from '#schemas';
import { RATING } from './domain/terms.js';
import { Records } from './records.js';

export class ListRecords extends Query<Page<RecordSummary>> {
  constructor(readonly filter: RecordsQuery) {
    super();
  }
}

@QueryHandler(ListRecords)
export class ListRecordsHandler implements IQueryHandler<ListRecords> {
  constructor(private readonly records: Records) {}

  execute({ filter }: ListRecords): Promise<Page<RecordSummary>> {
    return this.records.page(filter);
  }
}

export class ListRatings extends Query<Page<ListedRating>> {
  constructor(readonly filter: RatingsQuery) {
    super();
  }
}

@QueryHandler(ListRatings)
export class ListRatingsHandler implements IQueryHandler<ListRatings> {
  constructor(private readonly records: Records) {}

  async execute({ filter }: ListRatings): Promise<Page<ListedRating>> {
    const { agentId: rated, fromAgentId: rater, purchaseId: mentions, ...rest } = filter;
    const page = await this.records.page({ ...rest, type: RATING, rated, rater, mentions });
    const data = page.data.map(({ id, index, at, facts }) => ({
      id,
      index,
      at,
      ...(facts as RatingEvent['facts']),
    }));
    return { ...page, data };
  }
}
