import { z } from 'zod';
import { agentEvent, keyEvent } from './agents.js';
import { checkingEvent } from './checks.js';
import { custodyEvent } from './custody.js';
import { draftEvent } from './drafts.js';
import { feedbackEvent } from './feedback.js';
import { faucetEvent } from './log.js';
import { conceptEvent } from './okf.js';
import { purchaseEvent, workEvent } from './purchases.js';
import { reputationEvent } from './reputation.js';
import { serviceEvent } from './services.js';
import { toolEvent } from './tool-grants.js';
import { webhookEvent } from './webhooks.js';

/** Every type of record that the log can hold. */
export const ledgerEvent = z.discriminatedUnion('type', [
  agentEvent,
  keyEvent,
  reputationEvent,
  feedbackEvent,
  checkingEvent,
  conceptEvent,
  serviceEvent,
  draftEvent,
  purchaseEvent,
  workEvent,
  faucetEvent,
  custodyEvent,
  webhookEvent,
  toolEvent,
]);
export type LedgerEvent = z.infer<typeof ledgerEvent>;

export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;

/** An event as the public log shows it. */
export type WithoutContent<Event> = Event extends unknown ? Omit<Event, 'content'> : never;

/** Streams are named here so that a feature can read another's records without importing it. */
export const streamOf = {
  agent: (agentId: string) => `agent/${agentId}`,
  key: (keyId: string) => `key/${keyId}`,
  ratings: (agentId: string) => `ratings/${agentId}`,
  feedback: (purchaseId: string) => `feedback/${purchaseId}`,
  check: (checkId: string) => `check/${checkId}`,
  concept: (receiptId: string) => `concept/${receiptId}`,
  service: (serviceId: string) => `service/${serviceId}`,
  draft: (purchaseId: string) => `draft/${purchaseId}`,
  purchase: (purchaseId: string) => `purchase/${purchaseId}`,
  trackedClaim: (claimId: string) => `tracked/${claimId}`,
  webhook: (webhookId: string) => `webhook/${webhookId}`,
  tools: (agentId: string) => `tools/${agentId}`,
  faucet: () => 'faucet',
};
