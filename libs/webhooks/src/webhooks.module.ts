import { Global, Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { ContentAccess, Projections } from '#ledger';
import type { EventOf } from '#schemas';
import { Books } from './delivery/books.js';
import { Chores } from './delivery/chores.js';
import { Courier } from './delivery/courier.js';
import { Dispatcher } from './delivery/dispatcher.js';
import { Targets } from './delivery/targets.js';
import { WebhookWorker } from './delivery/webhook-worker.js';
import { CreateWebhookHandler } from './endpoints/create-webhook.js';
import { ManageWebhookHandler } from './endpoints/manage-webhook.js';
import { WebhookReader } from './endpoints/read-webhooks.js';
import { RequestChecks } from './endpoints/request-checks.js';
import { WebhookSecrets } from './endpoints/secrets.js';
import { webhooksView } from './endpoints/webhook.aggregate.js';
import { WebhooksController } from './endpoints/webhooks.controller.js';
import { EventsController } from './feed/events.controller.js';
import { RecordFeed } from './feed/record-feed.js';
import { SharedReads } from './feed/shared-reads.js';
import { Notices } from './notices.js';
import { Pace } from './pace.js';
import { Parties } from './parties.js';

@Global()
@Module({
  imports: [AgentsModule],
  controllers: [EventsController, WebhooksController],
  providers: [
    ...[Notices, Pace, Parties, RecordFeed, SharedReads],
    ...[CreateWebhookHandler, ManageWebhookHandler, RequestChecks, WebhookReader, WebhookSecrets],
    ...[Books, Chores, Courier, Dispatcher, Targets, WebhookWorker],
  ],
  exports: [RecordFeed, WebhookWorker],
})
export class WebhooksModule {
  constructor(access: ContentAccess, projections: Projections) {
    projections.add(webhooksView);
    for (const type of ['webhook.created', 'webhook.changed'] as const)
      access.allow<EventOf<typeof type>>(type, ({ facts }, agentId) => facts.agentId === agentId);
  }
}
