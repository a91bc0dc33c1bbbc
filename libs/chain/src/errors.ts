/** The node is down or the outcome is still unknown, so calling again is safe. */
export class ChainUnavailableError extends Error {
  override readonly name: string = 'ChainUnavailableError';
}

/** One of our keys cannot pay for a transaction. Nothing was signed. */
export class OutOfGasMoneyError extends ChainUnavailableError {
  override readonly name = 'OutOfGasMoneyError';

  constructor(readonly address: string) {
    super(`The wallet ${address} cannot pay for gas: send it Base Sepolia ETH and try again.`);
  }
}

/** The provider turned a call away unread, and asks for fewer. */
export class RateLimitedError extends ChainUnavailableError {
  override readonly name = 'RateLimitedError';
}

/** A call timed out or broke down at the provider, so a smaller one may succeed. */
export class OverloadedError extends ChainUnavailableError {
  override readonly name = 'OverloadedError';
}

/** The call cannot succeed as made, and changed nothing. */
export class ChainRejectedError extends Error {
  override readonly name = 'ChainRejectedError';
}

/** The node answered a call with an error. */
export class RpcError extends ChainUnavailableError {
  override readonly name = 'RpcError';

  constructor(
    method: string,
    readonly answer: { code: number; message: string; data?: unknown },
  ) {
    super(`The chain's node refused ${method}: ${answer.message}`);
  }
}
