export { WebhookWorker } from './delivery/webhook-worker.js';
export { RecordFeed } from './feed/record-feed.js';
export type { FollowOptions, Subscription } from './feed/subscription.js';
export * from './webhooks.module.js';
