import { eventSchema, id } from './common.js';

export const webhookEvent = eventSchema('webhook.created', { webhookId: id }, {});
