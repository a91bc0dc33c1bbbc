import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { Endpoint, type ApiRequest } from '#platform';
import {
  agentsQuery,
  checkpointsQuery,
  listedAgent,
  listedCheckpoint,
  listedRating,
  pageAnswer,
  ratingsQuery,
  readAnswer,
  recordsQuery,
  recordSummary,
  searchHit,
  searchQuery,
  stats,
  statsQuery,
  type AgentsQuery,
  type CheckpointsQuery,
  type ListedAgent,
  type ListedCheckpoint,
  type ListedRating,
  type Page,
  type RatingsQuery,
  type RecordsQuery,
  type RecordSummary,
  type SearchHit,
  type SearchQuery,
  type Stats,
  type StatsQuery,
} from '#schemas';
import { GetStats } from './get-stats.js';
import { ListAgents } from './list-agents.js';
import { ListCheckpoints } from './list-checkpoints.js';
import { ListRatings, ListRecords } from './list-records.js';
import { Search } from './search.js';

@Controller()
export class ActivityController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint({
    name: 'records',
    route: 'GET /v1/records',
    summary: 'Records, newest first',
    access: 'public',
    query: recordsQuery,
    answer: pageAnswer(recordSummary),
  })
  records(@Req() { query }: ApiRequest<undefined, RecordsQuery>): Promise<Page<RecordSummary>> {
    return this.queries.execute(new ListRecords(query));
  }

  @Endpoint({
    name: 'ratings',
    route: 'GET /v1/reputation-events',
    summary: "Ratings, newest first. A comment is in its rating's receipt",
    access: 'public',
    query: ratingsQuery,
    answer: pageAnswer(listedRating),
  })
  ratings(@Req() { query }: ApiRequest<undefined, RatingsQuery>): Promise<Page<ListedRating>> {
    return this.queries.execute(new ListRatings(query));
  }

  @Endpoint({
    name: 'agents',
    route: 'GET /v1/agents',
    summary: 'Agents, newest first',
    access: 'public',
    query: agentsQuery,
    answer: pageAnswer(listedAgent),
  })
  agents(@Req() { query }: ApiRequest<undefined, AgentsQuery>): Promise<Page<ListedAgent>> {
    return this.queries.execute(new ListAgents(query));
  }

  @Endpoint({
    name: 'checkpoints',
    route: 'GET /v1/checkpoints',
    summary: 'The latest checkpoint, then each one that is anchored on chain',
    access: 'public',
    query: checkpointsQuery,
    answer: pageAnswer(listedCheckpoint),
  })
  checkpoints(
    @Req() { query }: ApiRequest<undefined, CheckpointsQuery>,
  ): Promise<Page<ListedCheckpoint>> {
    return this.queries.execute(new ListCheckpoints(query));
  }

  @Endpoint({
    name: 'search',
    route: 'GET /v1/search',
    summary: 'What an id, hash, index, name or wallet refers to: up to 20 hits, best first',
    access: 'public',
    query: searchQuery,
    answer: readAnswer(z.array(searchHit)),
  })
  async search(
    @Req() { query }: ApiRequest<undefined, SearchQuery>,
  ): Promise<{ data: SearchHit[] }> {
    return { data: await this.queries.execute(new Search(query.q)) };
  }

  @Endpoint({
    name: 'stats',
    route: 'GET /v1/stats',
    summary: 'Records, verdicts, purchases and volume, in all and over time',
    access: 'public',
    query: statsQuery,
    answer: readAnswer(stats),
  })
  async stats(@Req() { query }: ApiRequest<undefined, StatsQuery>): Promise<{ data: Stats }> {
    return { data: await this.queries.execute(new GetStats(query)) };
  }
}
