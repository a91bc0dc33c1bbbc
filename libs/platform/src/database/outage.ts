import { types } from 'node:util';

// SQLSTATE classes: connection, resources (a full disk too), shutdown, I/O; and a read-only replica.
const OUTAGE_STATE = /^(08|53|57|58)[0-9A-Z]{3}$|^25006$/;
// A transaction ended for idling, a wait for a lock given up, a deadlock: each is rolled back.
const PASSING_STATE = /^(25P03|25P04|55P03|40001|40P01)$/;
const SOCKET_FAULT =
  /^E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)$/;
// A certificate can run out, or be replaced by a wrong one, while the server runs.
const CERTIFICATE_FAULT = /CERT|^UNABLE_TO_VERIFY_/;
// node-postgres gives these no code, and Postgres shares the last one's with ordinary refusals.
const LOST_CONNECTION =
  /Connection terminated|connection error|timeout exceeded when trying to connect|not currently accepting connections/;

export const codeOf = (error: unknown): string =>
  types.isNativeError(error) && 'code' in error ? String(error.code) : '';

/** Whether the database could not answer, as opposed to having refused the statement. */
export function isDatabaseOutage(error: unknown): boolean {
  const code = codeOf(error);
  if (
    [OUTAGE_STATE, PASSING_STATE, SOCKET_FAULT, CERTIFICATE_FAULT].some((kind) => kind.test(code))
  )
    return true;
  const { syscall, message = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  // A stopped server's Unix socket is a missing file.
  return syscall === 'connect' || LOST_CONNECTION.test(message);
}
