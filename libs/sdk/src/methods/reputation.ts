import * as api from '#schemas';
import { expectRating, rateInBatch } from '../ratings.js';
import { path, snapshotOf, underOneKey, type CallOptions, type List } from '../transport.js';
import { demand } from '../verifier.js';
import type { Filter, Written } from './base.js';
import { CheckMethods } from './checks.js';

/** Ratings and RepID. */
export abstract class ReputationMethods extends CheckMethods {
  rateAgent(body: api.RatingRequest, options?: CallOptions): Written<api.RecordedRating> {
    return this.write('/v1/reputation-events', api.ratingRequest, body, options, expectRating);
  }

  rateAgents(
    body: api.RatingBatchRequest,
    options: CallOptions = {},
  ): Promise<api.RecordedBatch & { receipts: api.Receipt[] }> {
    return underOneKey(options, (call) => rateInBatch(this.session, snapshotOf(body), call));
  }

  ratings(filter?: Filter<api.RatingsQuery>, options?: CallOptions): List<api.ListedRating> {
    return this.http.list('/v1/reputation-events', filter, options);
  }

  leaderboard(filter?: Filter<api.LeaderboardQuery>, options?: CallOptions): List<api.Leader> {
    return this.http.list('/v1/leaderboard', filter, options);
  }

  scores(filter?: Filter<api.ScoresQuery>, options?: CallOptions): List<api.AgentScore> {
    return this.http.list('/v1/scores', filter, options);
  }

  pastScore(id: string, query?: api.PastScoreQuery, options?: CallOptions): Promise<api.PastScore> {
    return this.about(id, path`/v1/agents/${id}/score`, { ...options, query });
  }

  scoreHistory(
    id: string,
    filter?: Filter<api.PageQuery>,
    options?: CallOptions,
  ): List<api.ScoreMove> {
    return this.http.list(path`/v1/agents/${id}/history`, filter, options);
  }

  scoreExplanation(id: string, options?: CallOptions): Promise<api.Explanation> {
    return this.about(id, path`/v1/agents/${id}/explanation`, options);
  }

  /** A score that the log's key has signed. It is verified, with its agent and its expiry. */
  async agentAttestation(
    agentId: string,
    query: Filter<api.AttestationQuery> = {},
    options?: CallOptions,
  ): Promise<api.Attestation> {
    const route = path`/v1/agents/${agentId}/attestation`;
    const stated = await this.http.data<api.Attestation>(route, { ...options, query });
    return this.opened(stated, agentId, query.atLeast);
  }

  /** Its attestation is verified. The rest is the server's word. */
  async agentPassport(agentId: string, options?: CallOptions): Promise<api.Passport> {
    const route = path`/v1/agents/${agentId}/passport`;
    const { attestation, ...passport } = await this.about<api.Passport>(agentId, route, options);
    return { ...passport, attestation: await this.opened(attestation, agentId) };
  }

  private async opened(stated: api.Attestation, agentId: string, atLeast?: number) {
    const { key } = (await this.session.pins()).verifier;
    const { verifyAttestation } = await import('#repid');
    demand(typeof stated.note === 'string', 'answer', 'it is no attestation');
    const opened = verifyAttestation(stated, { key, now: new Date(), agentId, atLeast });
    demand(opened.ok, 'attestation', opened.ok ? '' : opened.reason);
    return { ...stated, claim: opened.claim };
  }

  feedback(filter?: Filter<api.FeedbackQuery>, options?: CallOptions): List<api.FeedbackView> {
    return this.http.list('/v1/feedback', filter, options);
  }

  purchaseFeedback(id: string, options?: CallOptions): Promise<api.FeedbackView> {
    return this.http.data(path`/v1/purchases/${id}/feedback`, options);
  }

  outsideFeedback(
    agentId: string,
    filter?: Filter<api.OutsideFeedbackQuery>,
    options?: CallOptions,
  ): List<api.OutsideFeedback> {
    return this.http.list(path`/v1/agents/${agentId}/outside-feedback`, filter, options);
  }
}
