import type { Recorded } from '#ledger';
import type {
  ChangeWebhookRequest,
  PauseReason,
  ReplayWebhookRequest,
  Webhook,
  WebhookEvent,
} from '#schemas';

/** Each one adds a signature to every delivery. */
export const MAX_SECRETS = 10;

export interface Endpoint {
  webhook: Webhook;
  /** The key that last chose or confirmed the URL. */
  keyId: string | null;
  /** The log index of the record whose content holds the URL. */
  urlIndex: number;
  /** Newest first, each named by the record that introduced it. */
  secrets: { id: string; untilMs: number }[];
}

export type Request =
  | ({ to: 'change' } & ChangeWebhookRequest)
  | { to: 'pause'; reason: PauseReason }
  | { to: 'resume' | 'delete' | 'test' }
  | { to: 'rotate'; overlapSeconds: number }
  | { to: 'replay'; range: ReplayWebhookRequest };

export interface Asker {
  /** Null for the operator, who may manage any endpoint. */
  agentId: string | null;
  keyId: string | null;
}

export type Refusal = 'webhook_paused' | 'url_erased';

export type Decision =
  { ok: true; events: WebhookEvent[] } | { ok: false; refusal: Refusal | 'not_found' };

export function evolve(endpoint: Endpoint | null, record: Recorded<WebhookEvent>): Endpoint | null {
  if (record.type === 'webhook.created' || record.type === 'webhook.changed') {
    const { webhookId: id, agentId, types, keyId } = record.facts;
    const { url = null, description = '' } = record.content?.value ?? {};
    const {
      status = 'active',
      pauseReason = null,
      createdAt = record.at,
    } = endpoint?.webhook ?? {};
    return {
      webhook: { id, agentId, url, description, types, status, pauseReason, createdAt },
      keyId,
      urlIndex: record.index,
      secrets: endpoint?.secrets ?? [{ id, untilMs: Infinity }],
    };
  }
  if (!endpoint) return null;
  const withStatus = (status: Webhook['status'], pauseReason: PauseReason | null = null) => ({
    ...endpoint,
    webhook: { ...endpoint.webhook, status, pauseReason },
  });
  switch (record.type) {
    case 'webhook.paused':
      return withStatus('paused', record.facts.reason);
    case 'webhook.resumed':
      return { ...withStatus('active'), keyId: record.facts.keyId };
    case 'webhook.deleted':
      return withStatus('deleted');
    case 'webhook.rotated': {
      const endMs = Date.parse(record.at) + 1000 * record.facts.overlapSeconds;
      const earlier = endpoint.secrets.map(({ id, untilMs }) => ({
        id,
        untilMs: Math.min(untilMs, endMs),
      }));
      const secrets = [{ id: record.id, untilMs: Infinity }, ...earlier].slice(0, MAX_SECRETS);
      return { ...endpoint, secrets };
    }
    case 'webhook.tested':
    case 'webhook.replayed':
      return endpoint;
  }
}

/** Another agent's endpoint is as absent as a deleted one. */
export const isVisibleTo = (agentId: string | null, endpoint: Endpoint | null) =>
  endpoint !== null &&
  endpoint.webhook.status !== 'deleted' &&
  (agentId === null || agentId === endpoint.webhook.agentId);

export function decide(
  endpoint: Endpoint | null,
  { agentId, keyId }: Asker,
  request: Request,
): Decision {
  if (!endpoint || !isVisibleTo(agentId, endpoint)) return { ok: false, refusal: 'not_found' };
  const { webhook } = endpoint;
  const about = { webhookId: webhook.id, agentId: webhook.agentId };
  const record = (...events: WebhookEvent[]) => ({ ok: true as const, events });

  switch (request.to) {
    case 'change': {
      const { url = webhook.url, description = webhook.description } = request;
      if (url === null) return { ok: false, refusal: 'url_erased' };
      const { types = webhook.types } = request;
      const facts = { ...about, types, keyId: request.url ? keyId : endpoint.keyId };
      return record({ type: 'webhook.changed', facts, content: { url, description } });
    }
    case 'pause': {
      if (webhook.status === 'paused') return record();
      const facts = { ...about, reason: request.reason };
      return record({ type: 'webhook.paused', facts, content: {} });
    }
    case 'resume':
      if (webhook.url === null) return { ok: false, refusal: 'url_erased' };
      return record({ type: 'webhook.resumed', facts: { ...about, keyId }, content: {} });
    case 'delete':
      return record({ type: 'webhook.deleted', facts: about, content: {} });
    case 'rotate': {
      const facts = { ...about, overlapSeconds: request.overlapSeconds };
      return record({ type: 'webhook.rotated', facts, content: {} });
    }
    case 'test':
      if (webhook.status === 'paused') return { ok: false, refusal: 'webhook_paused' };
      return record({ type: 'webhook.tested', facts: about, content: {} });
    case 'replay': {
      if (webhook.status === 'paused') return { ok: false, refusal: 'webhook_paused' };
      const { from, to = null, failedOnly } = request.range;
      const facts = { ...about, from, to, failedOnly };
      return record({ type: 'webhook.replayed', facts, content: {} });
    }
  }
}

/** Where only public hosts are reached, plain HTTP would show content to every network on the way. */
export const mayCarryContent = (url: URL, { allowPrivateUrls }: { allowPrivateUrls: boolean }) =>
  url.protocol === 'https:' || allowPrivateUrls;
