import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Endpoint, type ApiRequest } from '#platform';
import {
  agentScore,
  explanation,
  leader,
  leaderboardQuery,
  pageAnswer,
  pageQuery,
  pastScore,
  pastScoreQuery,
  readAnswer,
  scoreMove,
  scoresQuery,
  type AgentScore,
  type Explanation,
  type Leader,
  type LeaderboardQuery,
  type Page,
  type PageQuery,
  type PastScore,
  type PastScoreQuery,
  type ScoreMove,
  type ScoresQuery,
} from '#schemas';
import { ExplainScore } from './explain-score.js';
import { GetPastScore } from './get-past-score.js';
import { ListLeaders } from './list-leaders.js';
import { ListScoreMoves } from './list-score-moves.js';
import { ListScores } from './list-scores.js';

@Controller()
export class ScoresController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint({
    name: 'scores',
    route: 'GET /v1/scores',
    summary: "Every agent's score, with the log size that it holds for",
    access: 'public',
    query: scoresQuery,
    answer: pageAnswer(agentScore),
  })
  list(@Req() { query }: ApiRequest<undefined, ScoresQuery>): Promise<Page<AgentScore>> {
    return this.queries.execute(new ListScores(query));
  }

  @Endpoint({
    name: 'leaderboard',
    route: 'GET /v1/leaderboard',
    summary: 'Agents by RepID, highest first',
    access: 'public',
    query: leaderboardQuery,
    answer: pageAnswer(leader),
  })
  leaders(@Req() { query }: ApiRequest<undefined, LeaderboardQuery>): Promise<Page<Leader>> {
    return this.queries.execute(new ListLeaders(query));
  }

  @Endpoint({
    name: 'pastScore',
    route: 'GET /v1/agents/:id/score',
    summary: "An agent's score at any size of the log",
    access: 'public',
    idOf: 'agent',
    query: pastScoreQuery,
    answer: readAnswer(pastScore),
  })
  async past(
    @Req() { params, query }: ApiRequest<undefined, PastScoreQuery>,
  ): Promise<{ data: PastScore }> {
    return { data: await this.queries.execute(new GetPastScore(params.id, query)) };
  }

  @Endpoint({
    name: 'scoreHistory',
    route: 'GET /v1/agents/:id/history',
    summary: 'Each receipt that moved its score, newest first',
    access: 'public',
    idOf: 'agent',
    query: pageQuery,
    answer: pageAnswer(scoreMove),
  })
  history(@Req() { params, query }: ApiRequest<undefined, PageQuery>): Promise<Page<ScoreMove>> {
    return this.queries.execute(new ListScoreMoves(params.id, query));
  }

  @Endpoint({
    name: 'scoreExplanation',
    route: 'GET /v1/agents/:id/explanation',
    summary: 'What its score is made of, and the latest receipts that moved it',
    access: 'public',
    idOf: 'agent',
    answer: readAnswer(explanation),
  })
  async explain(@Req() { params }: ApiRequest): Promise<{ data: Explanation }> {
    return { data: await this.queries.execute(new ExplainScore(params.id)) };
  }
}
