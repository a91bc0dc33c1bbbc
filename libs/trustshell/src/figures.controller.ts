import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { GetStats } from '#activity';
import { GetQuorumHealth, ListModelCards } from '#checks';
import { RehashLog } from '#custody';
import { Endpoint } from '#platform';
import { ListLeaders } from '#reputation';
import { MAX_PAGE_ROWS } from '#schemas';
import { modelBoardOf } from './domain/verdicts.js';
import {
  agentBoard,
  audit,
  checkCount,
  modelBoard,
  quorumStats,
  type AgentBoard,
  type Audit,
  type CheckCount,
  type ModelBoard,
  type QuorumStats,
} from './shapes.js';

const updatedNow = () => ({ last_updated: new Date().toISOString() });

@Controller()
export class FiguresController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint({
    name: 'trustshellAgentBoard',
    route: 'GET /api/v1/leaderboard/agents',
    summary: 'TrustShell: the 200 agents with the highest RepID',
    access: 'public',
    answer: agentBoard,
  })
  async agents(): Promise<AgentBoard> {
    const { data } = await this.queries.execute(new ListLeaders({ limit: MAX_PAGE_ROWS }));
    const agents = data.map(({ id, name, repid }) => ({
      agent_id: id,
      agent_name: name,
      repid_total: repid.score,
    }));
    return { agents, total_agents: (await this.totals()).agents, ...updatedNow() };
  }

  @Endpoint({
    name: 'trustshellModelBoard',
    route: 'GET /api/v1/leaderboard/models',
    summary: "TrustShell: the quorum's model families, by availability and by cost",
    access: 'public',
    answer: modelBoard,
  })
  async models(): Promise<ModelBoard> {
    return { ...modelBoardOf(await this.queries.execute(new ListModelCards())), ...updatedNow() };
  }

  @Endpoint({
    name: 'trustshellQuorumStats',
    route: 'GET /api/v1/hal/stats',
    summary: "TrustShell: the quorum's health",
    access: 'public',
    answer: quorumStats,
  })
  async quorum(): Promise<QuorumStats> {
    const health = await this.queries.execute(new GetQuorumHealth());
    return {
      quorum_families: health.families.length,
      quorum_family_names: health.families,
      audit_chain_length: (await this.totals()).records,
      peer_verification_queue_size: 0,
      quorum_health: {
        basis: health.basis,
        window_hours: health.windowHours,
        configured_providers: health.configured,
        answering_providers: health.answering,
      },
      ...updatedNow(),
    };
  }

  @Endpoint({
    name: 'trustshellCheckCount',
    route: 'GET /api/v1/hal/fact-check-count',
    summary: 'TrustShell: how many checks have been recorded, by any method',
    access: 'public',
    answer: checkCount,
  })
  async checks(): Promise<CheckCount> {
    const { supported, contradicted, notChecked } = await this.totals();
    const total = supported + contradicted + notChecked;
    return { total, by_source: { counterfoil: total }, ...updatedNow() };
  }

  @Endpoint({
    name: 'trustshellAudit',
    route: 'GET /api/v1/audit/verify',
    summary: "TrustShell: whether the log's stored leaves give its signed root",
    access: 'public',
    answer: audit,
  })
  async audit(): Promise<Audit> {
    const { intact, size, brokenId, at } = await this.queries.execute(new RehashLog());
    const status = intact ? 'VALID' : 'CHAIN_BREAK';
    return { status, total_entries: size, first_break_id: brokenId, verified_at: at };
  }

  private async totals() {
    return (await this.queries.execute(new GetStats({ interval: 'day', points: 1 }))).totals;
  }
}
