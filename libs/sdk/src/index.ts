export type * from '#schemas';
export type { CheckOptions } from './checks.js';
export { Counterfoil } from './counterfoil.js';
export * from './errors.js';
export type { EventFilter, EventOptions } from './events.js';
export type { SignedCheckpoint } from './log.js';
export type { Payment, PaymentIntent, PaymentOrigin, Wallet } from './payment-guard.js';
export { type ClientOptions, TRUST_ON_FIRST_USE } from './session.js';
export {
  type Call,
  type CallOptions,
  List,
  Transport,
  type TransportOptions,
} from './transport.js';
export type { Proven } from './verifier.js';
export { type WaitOptions, waitUntil } from './wait.js';
