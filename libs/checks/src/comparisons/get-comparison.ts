import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { LogStore } from '#ledger';
import { notFound, type Caller } from '#platform';
import type { ComparisonEvent, ComparisonView } from '#schemas';
import { compareScores } from '#verifiers';
import { afterSeconds, Checks } from '../checks.js';
import { comparisonStream } from './compare-claims.js';

export class GetComparison extends Query<ComparisonView> {
  constructor(
    readonly caller: Caller,
    readonly id: string,
    readonly waitSeconds?: number,
  ) {
    super();
  }
}

@QueryHandler(GetComparison)
export class GetComparisonHandler implements IQueryHandler<GetComparison> {
  constructor(
    private readonly store: LogStore,
    private readonly checks: Checks,
  ) {}

  async execute({ caller, id, waitSeconds }: GetComparison): Promise<ComparisonView> {
    const [record] = await this.store.stream<ComparisonEvent>(comparisonStream(id));
    if (!record) throw notFound('comparison', id);
    const givesUp = afterSeconds(waitSeconds);
    const side = async (checkId: string) => {
      const records = await this.checks.recordsOf(checkId, givesUp);
      const view = await this.checks.viewFor(caller, records);
      const end = records.at(-1);
      const isSound = end?.type === 'check.finished' && !end.facts.outage;
      return { view, score: isSound ? view.truth : undefined };
    };
    const { firstCheckId, secondCheckId } = record.facts;
    const [first, second] = await Promise.all([side(firstCheckId), side(secondCheckId)]);
    const hasEnded = first.view.verdict && second.view.verdict;
    const outcome = hasEnded ? compareScores(first.score, second.score) : null;
    return { id, at: record.at, first: first.view, second: second.view, outcome };
  }
}
