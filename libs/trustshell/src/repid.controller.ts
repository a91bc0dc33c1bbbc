import { Controller, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Endpoint, type ApiRequest } from '#platform';
import { LOWEST_SCORE, tierOf } from '#repid';
import { ExplainScore, GetAttestation } from '#reputation';
import { attestationQuery } from '#schemas';
import { AgentLookup } from './agent-lookup.js';
import { rangeProof } from './domain/range-proof.js';
import { scoreProof, standing, type ScoreProof, type Standing } from './shapes.js';

/** The highest score that is below this one's tier. */
function thresholdOf(score: number): number {
  let threshold = score - 1;
  while (threshold >= LOWEST_SCORE && tierOf(threshold) === tierOf(score)) threshold--;
  return threshold;
}

@Controller()
export class RepidController {
  constructor(
    private readonly queries: QueryBus,
    private readonly lookup: AgentLookup,
  ) {}

  @Endpoint({
    name: 'trustshellRepid',
    route: 'GET /api/v1/repid/:id',
    summary: "TrustShell: an agent's RepID, by its id or name",
    access: 'public',
    answer: standing,
  })
  async repid(@Req() { params }: ApiRequest): Promise<Standing> {
    const { agentId, repid, moves } = await this.queries.execute(
      new ExplainScore(await this.lookup.idOf(params.id)),
    );
    return {
      agent_id: agentId,
      score: repid.score,
      repid_score: repid.score,
      tier: repid.tier,
      last_anchor_tx: null,
      latest_proof_hash: null,
      provenance: moves,
    };
  }

  @Endpoint({
    name: 'trustshellProof',
    route: 'GET /api/v1/repid/:id/proof',
    summary: 'TrustShell: a range proof, with the signed attestation that carries the trust',
    access: 'public',
    answer: scoreProof,
  })
  async proof(@Req() { params }: ApiRequest): Promise<ScoreProof> {
    const attestation = await this.queries.execute(
      new GetAttestation(await this.lookup.idOf(params.id), attestationQuery.parse({})),
    );
    const { agentId, atLeast: score, issuedAt } = attestation.claim;
    const statement = {
      agent_id: agentId,
      repid_score: score,
      threshold: thresholdOf(score),
      tier: tierOf(score),
    };
    return {
      scheme: 'plonky3_range_check',
      proof_bytes: rangeProof(statement).toString('base64'),
      statement,
      created_at: issuedAt,
      attestation,
    };
  }
}
