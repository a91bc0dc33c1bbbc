import type { Entry } from '#ledger';
import type { EventOf } from '#schemas';
import { addChore } from './chores.js';
import type { Query } from './books.js';

export const STEERING_TYPES = [
  'webhook.created',
  'webhook.changed',
  'webhook.paused',
  'webhook.resumed',
  'webhook.replayed',
  'webhook.deleted',
  'content.erased',
] as const;

export type Steering = Entry<EventOf<(typeof STEERING_TYPES)[number]>>;

/**
 * Applies a record about an endpoint at its own place in the log. What an endpoint is sent then
 * depends on the log alone, however far behind the workers are.
 */
export async function steer(query: Query, entry: Steering): Promise<void> {
  if (entry.type === 'content.erased') {
    await query(
      `UPDATE webhook_attempts SET response = NULL WHERE response IS NOT NULL
       AND webhook_id IN (SELECT id FROM webhook_routes WHERE agent_id = $1 OR id = $1)`,
      entry.facts.subjectId,
    );
    return;
  }
  const { index } = entry;
  const { webhookId } = entry.facts;
  const chore = { askedAt: index, webhookId, position: 0, until: index };
  const update = (changes: string, ...values: unknown[]) =>
    query(`UPDATE webhook_routes SET ${changes} WHERE id = $1`, webhookId, ...values);

  switch (entry.type) {
    case 'webhook.created': {
      const { agentId, types, from } = entry.facts;
      await query(
        'INSERT INTO webhook_routes (id, agent_id, types) VALUES ($1, $2, $3)',
        ...[webhookId, agentId, types],
      );
      if (from !== null) await addChore(query, { ...chore, kind: 'replay', position: from });
      break;
    }
    case 'webhook.changed':
      await update('types = $2', entry.facts.types);
      break;
    case 'webhook.paused':
      await update('paused_from = $2', index + 1);
      break;
    case 'webhook.resumed': {
      const [paused] = await query<{ position: number }>(
        'SELECT paused_from AS position FROM webhook_routes WHERE id = $1 AND paused_from IS NOT NULL',
        webhookId,
      );
      // Whoever is still sending to it would write its old failures back.
      await update(`paused_from = NULL, failing_since = NULL, due_at = now(),
        leased_by = NULL, leased_until = '-infinity'`);
      await addChore(query, { ...chore, kind: 'retry' });
      if (paused) await addChore(query, { ...chore, ...paused, kind: 'replay' });
      break;
    }
    case 'webhook.replayed': {
      const { from, to, failedOnly } = entry.facts;
      const range = { position: from, until: Math.min(index, (to ?? index) + 1) };
      await addChore(query, { ...chore, ...range, kind: failedOnly ? 'retry' : 'replay' });
      break;
    }
    case 'webhook.deleted':
      await query(
        `WITH route AS (DELETE FROM webhook_routes WHERE id = $1),
           chores AS (DELETE FROM webhook_chores WHERE webhook_id = $1)
         DELETE FROM webhook_secrets WHERE webhook_id = $1`,
        webhookId,
      );
      await addChore(query, { ...chore, kind: 'purge' });
      break;
  }
}
