/** Why an outbound request failed. The message names the cause, and never a path or a query. */
export class OutboundError extends Error {
  override readonly name: string = 'OutboundError';
}

export class PrivateAddressError extends OutboundError {
  override readonly name = 'PrivateAddressError';

  constructor(readonly host: string) {
    super(`${host} is a private address, or resolves to one`);
  }
}

export class UnusableUrlError extends OutboundError {
  override readonly name = 'UnusableUrlError';
}

export class OutboundTimeoutError extends OutboundError {
  override readonly name = 'OutboundTimeoutError';

  constructor(host: string, timeoutMs: number) {
    super(`${host} did not finish answering within ${timeoutMs} ms`);
  }
}

export class ResponseTooLargeError extends OutboundError {
  override readonly name = 'ResponseTooLargeError';

  constructor(host: string, maxBytes: number) {
    super(`${host} answered with more than ${maxBytes} bytes`);
  }
}
