import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { NIL } from 'uuid';
import { LogStore } from '#ledger';
import { Database } from '#platform';
import { HIGHEST_SCORE, scoresOf } from '#repid';
import { streamOf, type AgentEvent, type Leader, type LeaderboardQuery, type Page } from '#schemas';
import { pageBy, repidOf, Scores, type Scored } from './scores.js';

export class ListLeaders extends Query<Page<Leader>> {
  constructor(readonly page: LeaderboardQuery) {
    super();
  }
}

@QueryHandler(ListLeaders)
export class ListLeadersHandler implements IQueryHandler<ListLeaders> {
  constructor(
    private readonly scores: Scores,
    private readonly store: LogStore,
    private readonly database: Database,
  ) {}

  async execute({ page: { cursor, limit, tier } }: ListLeaders): Promise<Page<Leader>> {
    await this.scores.catchUpBriefly();
    const [score, agentId] = cursor?.split('_') ?? [HIGHEST_SCORE, NIL];
    const [lowest, highest] = scoresOf(tier);
    const rows = await this.database.query<Scored & { id: string }>(
      `SELECT agent_id AS id, score, standing FROM standings
       WHERE (-score, agent_id) > ($1, $2) AND -score BETWEEN $4 AND $5
       ORDER BY -score, agent_id LIMIT $3`,
      [-Number(score), agentId, limit + 1, -highest, -lowest],
    );
    const { data, nextCursor } = pageBy(rows, limit, (last) => `${last.score}_${last.id}`);
    const names = await this.namesOf(data.map(({ id }) => id));
    const leaders = data.map((row) => ({
      id: row.id,
      name: names.get(row.id) ?? null,
      vouched: row.standing.vouched,
      repid: repidOf(row),
    }));
    return { data: leaders, nextCursor };
  }

  /** Names can be erased, so they are read from the log each time. */
  private async namesOf(agentIds: string[]): Promise<Map<string, string | undefined>> {
    const records = await this.store.streams<AgentEvent>(agentIds.map(streamOf.agent), {
      contentOf: ['agent.registered'],
    });
    return new Map(
      records
        .filter((record) => record.type === 'agent.registered')
        .map(({ facts, content }) => [facts.agentId, content?.value.name]),
    );
  }
}
