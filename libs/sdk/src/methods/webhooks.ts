import * as api from '#schemas';
import { path, type CallOptions, type List } from '../transport.js';
import { given } from '../verifier.js';
import type { Filter, Input, Written } from './base.js';
import { MarketMethods } from './market.js';

const targetOf = ({ url, description, types }: api.ChangeWebhookRequest) => ({
  facts: given({ types }),
  content: given({ url, description }),
});

/** Webhook endpoints. */
export abstract class WebhookMethods extends MarketMethods {
  createWebhook(
    body: api.CreateWebhookRequest,
    options?: CallOptions,
  ): Written<api.WebhookWithSecret> {
    return this.write('/v1/webhooks', api.createWebhookRequest, body, options, (sent) => ({
      type: 'webhook.created',
      ...targetOf({ types: null, ...sent }),
    }));
  }

  changeWebhook(
    webhookId: string,
    body: api.ChangeWebhookRequest,
    options?: CallOptions,
  ): Written<api.Webhook> {
    const route = path`/v1/webhooks/${webhookId}/change`;
    return this.write(route, api.changeWebhookRequest, body, options, (sent) => {
      const { facts, content } = targetOf(sent);
      return { type: 'webhook.changed', facts: { ...facts, webhookId }, content };
    });
  }

  rotateWebhookSecret(
    webhookId: string,
    body: Input<typeof api.rotateWebhookSecretRequest> = {},
    options?: CallOptions,
  ): Written<api.WebhookWithSecret> {
    const route = path`/v1/webhooks/${webhookId}/rotate-secret`;
    return this.write(
      route,
      api.rotateWebhookSecretRequest,
      body,
      options,
      ({ overlapSeconds }) => ({
        type: 'webhook.rotated',
        facts: { webhookId, overlapSeconds },
      }),
    );
  }

  replayWebhook(
    webhookId: string,
    body: Input<typeof api.replayWebhookRequest>,
    options?: CallOptions,
  ): Written<api.Webhook> {
    const route = path`/v1/webhooks/${webhookId}/replay`;
    return this.write(route, api.replayWebhookRequest, body, options, ({ from, failedOnly }) => ({
      type: 'webhook.replayed',
      facts: { webhookId, from, failedOnly },
    }));
  }

  pauseWebhook(webhookId: string, options?: CallOptions): Written<api.Webhook> {
    return this.act(path`/v1/webhooks/${webhookId}/pause`, options, {
      type: 'webhook.paused',
      byAnyone: true,
      facts: { webhookId },
    });
  }

  resumeWebhook(webhookId: string, options?: CallOptions): Written<api.Webhook> {
    return this.act(path`/v1/webhooks/${webhookId}/resume`, options, {
      type: 'webhook.resumed',
      facts: { webhookId },
    });
  }

  deleteWebhook(webhookId: string, options?: CallOptions): Written<api.Webhook> {
    return this.act(path`/v1/webhooks/${webhookId}/delete`, options, {
      type: 'webhook.deleted',
      facts: { webhookId },
    });
  }

  testWebhook(webhookId: string, options?: CallOptions): Written<api.Webhook> {
    return this.act(path`/v1/webhooks/${webhookId}/test`, options, {
      type: 'webhook.tested',
      facts: { webhookId },
    });
  }

  webhook(id: string, options?: CallOptions): Promise<api.WebhookWithBacklog> {
    return this.about(id, path`/v1/webhooks/${id}`, options);
  }

  webhooks(filter?: Filter<api.WebhooksQuery>, options?: CallOptions): List<api.Webhook> {
    return this.http.list('/v1/webhooks', filter, options);
  }

  webhookAttempts(
    id: string,
    filter?: Filter<api.WebhookAttemptsQuery>,
    options?: CallOptions,
  ): List<api.WebhookAttempt> {
    return this.http.list(path`/v1/webhooks/${id}/attempts`, filter, options);
  }

  webhookDeliveries(
    id: string,
    filter?: Filter<api.WebhookDeliveriesQuery>,
    options?: CallOptions,
  ): List<api.WebhookDelivery> {
    return this.http.list(path`/v1/webhooks/${id}/deliveries`, filter, options);
  }
}
