import * as api from '#schemas';
import {
  compareClaims,
  proveCheck,
  proveComparison,
  runCheck,
  type CheckOptions,
} from '../checks.js';
import { path, type CallOptions, type List } from '../transport.js';
import { demand, demandMatch, given } from '../verifier.js';
import { waitUntil, type WaitOptions } from '../wait.js';
import { AgentMethods } from './agents.js';
import type { Filter, Input, Written } from './base.js';

/** Short of the minute after which proxies drop a silent request. */
const LONG_POLL_SECONDS = 25;

/** Checks of claims. */
export abstract class CheckMethods extends AgentMethods {
  /** An evidence check is queued, and its verdict is null until it ends: see `waitForCheck`. */
  runCheck(body: api.CheckRequest, options: CheckOptions = {}): Written<api.CheckView> {
    return runCheck(this.session, body, options);
  }

  async check(id: string, { wait, signal }: CheckOptions = {}): Promise<api.CheckView> {
    const call = { query: { wait }, signal };
    return proveCheck(this.session, id, await this.http.data(path`/v1/checks/${id}`, call), call);
  }

  waitForCheck(
    id: string,
    options?: WaitOptions,
  ): Promise<api.CheckView & { verdict: api.Verdict }> {
    const look = async (signal: AbortSignal) => {
      const check = await this.check(id, { wait: LONG_POLL_SECONDS, signal });
      return check.verdict && { ...check, verdict: check.verdict };
    };
    return waitUntil(`check ${id}`, look, options);
  }

  checks(filter?: Filter<api.ChecksQuery>, options?: CallOptions): List<api.CheckSummary> {
    return this.http.list('/v1/checks', filter, options);
  }

  compareClaims(body: api.CompareRequest, options: CheckOptions = {}): Written<api.ComparisonView> {
    return compareClaims(this.session, body, options);
  }

  async comparison(id: string, { wait, signal }: CheckOptions = {}): Promise<api.ComparisonView> {
    const call = { query: { wait }, signal };
    const stated = await this.http.data<api.ComparisonView>(path`/v1/comparisons/${id}`, call);
    return proveComparison(this.session, await this.session.record(id, call), stated, call);
  }

  trackClaim(
    body: Input<typeof api.trackRequest>,
    options?: CallOptions,
  ): Written<api.TrackedClaim> {
    return this.write(
      '/v1/tracked-claims',
      api.trackRequest,
      body,
      options,
      ({ agentId, everySeconds, text, deep, sources }) => ({
        type: 'claim.tracked',
        facts: given({ agentId, everySeconds }),
        content: { text, deep, sources },
      }),
    );
  }

  untrackClaim(trackedId: string, options?: CallOptions): Written<api.TrackedClaim> {
    return this.act(path`/v1/tracked-claims/${trackedId}/stop`, options, {
      type: 'claim.untracked',
      facts: { trackedId },
      byAnyone: true,
    });
  }

  trackedClaim(id: string, options?: CallOptions): Promise<api.TrackedClaim> {
    return this.about(id, path`/v1/tracked-claims/${id}`, options);
  }

  trackedClaims(
    filter?: Filter<api.TrackedClaimsQuery>,
    options?: CallOptions,
  ): List<api.TrackedClaim> {
    return this.http.list('/v1/tracked-claims', filter, options);
  }

  trackedClaimHistory(
    id: string,
    filter?: Filter<api.PageQuery>,
    options?: CallOptions,
  ): List<api.TrackedReading> {
    return this.http.list(path`/v1/tracked-claims/${id}/history`, filter, options);
  }

  quorumHealth(options?: CallOptions): Promise<api.QuorumHealth> {
    return this.http.data('/v1/quorum', options);
  }

  modelCards(options?: CallOptions): Promise<api.ModelCard[]> {
    return this.http.data('/v1/quorum/models', options);
  }

  modelBudget(options?: CallOptions): Promise<api.ModelBudget> {
    return this.http.data('/v1/model-budget', options);
  }

  /** Each pass is held against its receipt, at one request each. */
  async stampBundle(body: api.StampRequest, options?: CallOptions): Promise<api.StampedBundle> {
    const bundle = await this.http.data<api.StampedBundle>('/v1/okf/stamps', { ...options, body });
    for (const { path: file, verdict, stamped, receiptId } of bundle.concepts) {
      if (verdict !== 'SUPPORTED' && !stamped) continue;
      demand(receiptId, 'answer', `${file} passes without a receipt`);
      const record = await this.record(receiptId, options);
      demandMatch(record, { type: 'concept.checked', facts: { verdict: 'SUPPORTED' } });
    }
    return bundle;
  }
}
