import { insertRows, type Aggregate, type Projection, type ReadOptions } from '#ledger';
import type { EventOf, WebhookEvent } from '#schemas';
import { evolve, type Endpoint, type Refusal } from '../domain/endpoint.js';

export const WITH_URL: ReadOptions = { contentOf: ['webhook.created', 'webhook.changed'] };

export const webhookAggregate: Aggregate<Endpoint | null, WebhookEvent, Refusal> = {
  kind: 'webhook',
  initial: null,
  evolve,
  refusals: {
    webhook_paused: [409, 'The endpoint is paused. Resume it first.'],
    url_erased: [409, "The endpoint's URL has been erased. Give it a new one first."],
  },
};

export const webhooksView: Projection<EventOf<'webhook.created' | 'webhook.deleted'>> = {
  name: 'webhooks',
  version: 1,
  tables: ['webhooks'],
  types: ['webhook.created', 'webhook.deleted'],
  async apply(manager, entries) {
    const created = entries
      .filter(({ type }) => type === 'webhook.created')
      .map(({ index, id, facts }) => ({ idx: index, id, agent_id: facts.agentId, deleted: false }));
    await insertRows(manager, 'webhooks', created);
    await manager.query('UPDATE webhooks SET deleted = true WHERE id = ANY($1)', [
      entries.filter(({ type }) => type === 'webhook.deleted').map(({ facts }) => facts.webhookId),
    ]);
  },
};
