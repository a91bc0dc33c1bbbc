import { Query, QueryBus, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Agents, Roster } from '#agents';
import { GetAgentProfile } from '#reputation';
import type { AgentsQuery, ListedAgent, Page } from '#schemas';

export class ListAgents extends Query<Page<ListedAgent>> {
  constructor(readonly filter: AgentsQuery) {
    super();
  }
}

@QueryHandler(ListAgents)
export class ListAgentsHandler implements IQueryHandler<ListAgents> {
  constructor(
    private readonly roster: Roster,
    private readonly agents: Agents,
    private readonly queries: QueryBus,
  ) {}

  async execute({ filter }: ListAgents): Promise<Page<ListedAgent>> {
    const { data: ids, nextCursor } = await this.roster.page(filter);
    const listed = ids.map(async (id) => {
      const [profile, { provenWallet }] = await Promise.all([
        this.queries.execute(new GetAgentProfile(id, { fresh: false })),
        this.agents.get(id),
      ]);
      return { ...profile, wallet: provenWallet };
    });
    return { data: await Promise.all(listed), nextCursor };
  }
}
