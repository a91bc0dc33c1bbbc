import type { ProblemDocument } from '#schemas';

/** Every error that the client throws for a cause outside the caller's own code. */
export class CounterfoilError extends Error {
  override readonly name: string = 'CounterfoilError';
  /** Set on a write. Sending it again under this key cannot record it twice. */
  idempotencyKey?: string;
}

/** An argument that cannot be sent. Nothing has left the process. */
export class InputError extends CounterfoilError {
  override readonly name = 'InputError';
}

/** No whole answer came, so a write may or may not have been recorded. */
export class ConnectionError extends CounterfoilError {
  override readonly name = 'ConnectionError';
}

/** The server refused the request. */
export class ApiError extends CounterfoilError {
  override readonly name = 'ApiError';
  /** A stable name for the cause, such as `name_taken`. */
  readonly code: string | undefined;
  readonly field: string | undefined;

  constructor(
    url: string,
    readonly status: number,
    readonly problem: Partial<ProblemDocument>,
  ) {
    super(`${url} answered ${status}: ${problem.detail ?? 'no reason was given'}`);
    this.code = problem.code;
    this.field = problem.field;
  }
}

/** An answer that the pinned key does not stand behind, or that is about something else. */
export class VerificationError extends CounterfoilError {
  override readonly name = 'VerificationError';

  constructor(
    /** A part of a receipt, `request` if it records something else, or `answer`. */
    readonly part: string,
    readonly reason: string,
  ) {
    super(`the server's answer does not verify (${part}): ${reason}`);
  }
}

export type PaymentRefusal =
  | 'origin_cannot_pay'
  | 'policy_required'
  | 'policy_refused'
  | 'cap_required'
  | 'cap_exceeded'
  | 'escrow_required'
  | 'wrong_token'
  | 'wrong_payee';

/** The payment guard signed nothing. */
export class PaymentRefusedError extends CounterfoilError {
  override readonly name = 'PaymentRefusedError';

  constructor(
    readonly code: PaymentRefusal,
    reason: string,
  ) {
    super(`no payment was signed: ${reason}`);
  }
}

export class WaitTimeoutError extends CounterfoilError {
  override readonly name = 'WaitTimeoutError';
}
