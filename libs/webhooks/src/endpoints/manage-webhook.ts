import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Streams, WriteCommand, type Appended } from '#ledger';
import { agentIdOf } from '#platform';
import { streamOf, type WebhookEvent } from '#schemas';
import { decide, type Request } from '../domain/endpoint.js';
import { revocableKeyOf } from '../revocable-key.js';
import { RequestChecks } from './request-checks.js';
import { webhookAggregate, WITH_URL } from './webhook.aggregate.js';

/** `id` is the id that its record is to have. */
export class ManageWebhook extends WriteCommand<
  WebhookEvent,
  { id: string; webhookId: string; request: Request }
> {}

@CommandHandler(ManageWebhook)
export class ManageWebhookHandler implements ICommandHandler<ManageWebhook> {
  constructor(
    private readonly streams: Streams,
    private readonly checks: RequestChecks,
  ) {}

  async execute({ write, body }: ManageWebhook): Promise<Appended<WebhookEvent>> {
    const { id, webhookId, request } = body;
    if (request.to === 'change')
      await this.checks.check({ url: request.url, types: request.types });
    if (request.to === 'replay') await this.checks.check(request.range);
    const asker = { agentId: agentIdOf(write.caller) ?? null, keyId: revocableKeyOf(write.caller) };
    // These change nothing, and would lengthen a stream that is read for every delivery.
    const aside = request.to === 'test' || request.to === 'replay';
    const placed = aside ? { id, stream: `webhook-request/${id}` } : { id };

    const appended = await this.streams.decide(
      write,
      webhookAggregate,
      webhookId,
      (endpoint) => {
        const decision = decide(endpoint, asker, request);
        return decision.ok
          ? { ok: true, events: decision.events.map((event) => ({ ...event, ...placed })) }
          : decision;
      },
      WITH_URL,
    );
    return appended ?? this.streams.earlier(streamOf.webhook(webhookId), 'webhook.paused');
  }
}
