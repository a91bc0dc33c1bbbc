import type { Entry, Projection } from '#ledger';
import { feedbackValueOf, type EventOf } from '#schemas';

const types = [
  'agent.vouched',
  'agent.unvouched',
  'identity.minted',
  'identity.linked',
  'purchase.settled',
  'purchase.refunded',
  'purchase.overturned',
  'feedback.relayed',
  'feedback.revoked',
] as const;
type Relevant = EventOf<(typeof types)[number]>;

function changeFor({
  type,
  facts,
  index,
}: Entry<Relevant>): [sql: string, values: unknown[]] | null {
  switch (type) {
    case 'agent.vouched':
    case 'agent.unvouched':
      return [
        `INSERT INTO feedback_agents (agent_id, vouched) VALUES ($1, $2)
         ON CONFLICT (agent_id) DO UPDATE SET vouched = $2`,
        [facts.agentId, type === 'agent.vouched'],
      ];
    case 'identity.minted':
    case 'identity.linked':
      return [
        `WITH waiting AS (UPDATE feedback SET step = 'give' WHERE seller_id = $1 AND step = 'wait')
         INSERT INTO feedback_agents (agent_id, token_id, token_idx) VALUES ($1, $2, $3)
         ON CONFLICT (agent_id) DO UPDATE SET token_id = $2, token_idx = $3`,
        [facts.agentId, facts.tokenId, index],
      ];
    case 'purchase.settled':
    case 'purchase.refunded':
      if (feedbackValueOf(facts) === null) return null;
      // Only a buyer that carries weight at this point in the log, so that wash trades earn nothing.
      return [
        `INSERT INTO feedback (purchase_id, seller_id, step)
         SELECT $1, $2, coalesce(
           (SELECT 'give' FROM feedback_agents WHERE agent_id = $2 AND token_id IS NOT NULL), 'wait')
         FROM feedback_agents WHERE agent_id = $3 AND vouched`,
        [facts.purchaseId, facts.sellerId, facts.buyerId],
      ];
    case 'purchase.overturned':
      // Only the chain's sender knows whether a 'give' is on its way, and must be seen through and revoked.
      return [
        `UPDATE feedback SET overturned = true,
           step = CASE WHEN step IS NULL THEN 'revoke' WHEN step = 'give' THEN step END
         WHERE purchase_id = $1`,
        [facts.purchaseId],
      ];
    case 'feedback.relayed':
      return [
        `UPDATE feedback SET idx = $2, step = CASE WHEN overturned THEN 'revoke' END
         WHERE purchase_id = $1 AND idx IS NULL`,
        [facts.purchaseId, index],
      ];
    case 'feedback.revoked':
      return ['UPDATE feedback SET step = NULL WHERE purchase_id = $1', [facts.purchaseId]];
  }
}

/** Each purchase's feedback and its next step. It waits while its seller has no identity to attach to. */
export const feedbackStepsView: Projection<Relevant> = {
  name: 'feedback',
  version: 1,
  tables: ['feedback_agents', 'feedback'],
  types,
  async apply(manager, entries) {
    for (const entry of entries) {
      const change = changeFor(entry);
      if (change) await manager.query(...change);
    }
  },
};
