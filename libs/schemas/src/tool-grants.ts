import { eventSchema, id } from './common.js';

export const toolEvent = eventSchema('tools.granted', { agentId: id }, {});
