import { types } from 'node:util';

/** A reason not to start that the operator can fix. Its message is one line that says how. */
export class StartupError extends Error {
  override readonly name = 'StartupError';
}

/** Node reports a refused connection to a name with several addresses with no message. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(messageOf).join('; ');
  // OpenSSL's own message is a trace of its source, with a line break.
  if (types.isNativeError(error) && 'library' in error && 'reason' in error)
    return String(error.reason);
  return error instanceof Error ? error.message : String(error);
}
