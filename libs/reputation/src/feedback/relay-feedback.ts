import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import { keccak256 } from 'viem/utils';
import { Chain, REPUTATION_REGISTRY } from '#chain';
import { LogKeeper, LogStore, Outbox, Projections, Streams, SYSTEM, type Duty } from '#ledger';
import { Database, Site } from '#platform';
import { canonicalJson } from '#proof';
import {
  streamOf,
  type AgentEvent,
  type FeedbackEvent,
  type FeedbackFile,
  type PurchaseEvent,
} from '#schemas';
import { feedbackFileOf } from './domain/feedback-file.js';
import { decideReport } from './domain/feedback.js';
import { feedbackAggregate } from './feedback.aggregate.js';
import { feedbackStepsView } from './feedback.view.js';

interface Step {
  subject: string;
  step: 'give' | 'revoke';
}

/** Gives a seller ERC-8004 feedback for one ended purchase, and revokes it if the end is overturned. */
@Injectable()
export class RelayFeedback implements Duty {
  readonly kind = 'feedback';
  readonly view = feedbackStepsView;

  constructor(
    private readonly streams: Streams,
    private readonly store: LogStore,
    private readonly keeper: LogKeeper,
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly chain: Chain,
    private readonly site: Site,
    outbox: Outbox,
  ) {
    outbox.add(this);
    chain.reorgs.correctWith('feedback', (purchaseId) => this.give(purchaseId));
    chain.reorgs.correctWith('revoke', (purchaseId) => this.revoke(purchaseId));
  }

  async owed(limit: number): Promise<{ subject: string; step?: string }[]> {
    return this.chain.setbacks.withFailed(this.kind, await this.due(limit));
  }

  private due(limit: number): Promise<Step[]> {
    return this.ready('ORDER BY purchase_id LIMIT $1', limit);
  }

  /** Feedback cannot be changed, so it waits until the token and the payments that it names are final. */
  private async ready(clause: string, value: unknown): Promise<Step[]> {
    const { reorgs } = this.chain;
    // A hold's id ends in its purchase's.
    const purchaseIds = (await reorgs.provisional('open', 'settle')).map((id) => id.slice(-32));
    return this.database.query(
      `SELECT purchase_id AS subject, step FROM feedback WHERE step IN ('give', 'revoke')
       AND purchase_id <> ALL($2::uuid[]) AND seller_id <> ALL($3::uuid[]) ${clause}`,
      [value, [...purchaseIds, ...(await this.calledOff())], await reorgs.provisional('mint')],
    );
  }

  /** Feedback that was overturned before it was signed. If a job signs it just then, it is owed again. */
  private async calledOff(): Promise<string[]> {
    const overturned = await this.database.query<{ id: string }>(
      `SELECT purchase_id AS id FROM feedback WHERE step = 'give' AND overturned`,
    );
    return this.chain.registries.unsentFeedback(overturned.map(({ id }) => id));
  }

  run(purchaseId: string): Promise<void> {
    return this.chain.setbacks.attempt(this.kind, purchaseId, async () => {
      await this.projections.catchUp(feedbackStepsView);
      const [row] = await this.ready('AND purchase_id = $1', purchaseId);
      if (row) await this[row.step](purchaseId);
    });
  }

  private async give(purchaseId: string): Promise<void> {
    const records = await this.store.streams<PurchaseEvent>([streamOf.purchase(purchaseId)]);
    const agentId = records.find((record) => record.type === 'purchase.ordered')?.facts.sellerId;
    assert(agentId, 'feedback is owed for a recorded purchase');
    const identity = (await this.store.streams<AgentEvent>([streamOf.agent(agentId)])).findLast(
      (record) => record.type === 'identity.minted' || record.type === 'identity.linked',
    );
    assert(identity, 'feedback is given only once its seller has an identity');

    const { chainId, relayer, network } = this.chain.info;
    const context = { chainId, relayer, identity, origin: this.keeper.origin };
    const file = await this.keepFile(purchaseId, canonicalJson(feedbackFileOf(records, context)));
    const { agentId: tokenId, value, tag1, tag2 } = JSON.parse(file) as FeedbackFile;
    const feedbackHash = keccak256(Buffer.from(file));
    const given = await this.chain.registries.giveFeedback({
      key: purchaseId,
      tokenId: BigInt(tokenId),
      value,
      tag1,
      tag2,
      uri: this.site.urlOf(`/v1/purchases/${purchaseId}/feedback/file`),
      hash: feedbackHash,
    });
    const place = { network, registry: REPUTATION_REGISTRY, tokenId: String(tokenId) };
    const facts = { purchaseId, agentId, ...place, value, feedbackHash, ...given };
    await this.report({ type: 'feedback.relayed', facts, content: {} });
  }

  private async revoke(purchaseId: string): Promise<void> {
    // Its index is read from the chain again, in case a reorg has moved it.
    await this.give(purchaseId);
    const { state } = await this.streams.load(feedbackAggregate, purchaseId);
    assert(state, 'feedback that was given is recorded');
    const { tokenId, feedbackIndex } = state;
    const { txHash } = await this.chain.registries.revokeFeedback({
      key: purchaseId,
      tokenId: BigInt(tokenId),
      feedbackIndex,
    });
    await this.report({ type: 'feedback.revoked', facts: { purchaseId, txHash }, content: {} });
  }

  /** The first bytes stored are the ones hashed and served, whatever a later run would write. */
  private async keepFile(purchaseId: string, body: string): Promise<string> {
    const [row] = await this.database.query<{ body: string }>(
      `INSERT INTO feedback_files (purchase_id, body) VALUES ($1, $2)
       ON CONFLICT (purchase_id) DO UPDATE SET body = feedback_files.body RETURNING body`,
      [purchaseId, body],
    );
    return row?.body ?? body;
  }

  private async report(event: FeedbackEvent): Promise<void> {
    await this.streams.decide(SYSTEM, feedbackAggregate, event.facts.purchaseId, (feedback) =>
      decideReport(feedback, event),
    );
  }
}
