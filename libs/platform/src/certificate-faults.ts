import { codeOf } from './database/outage.js';

const UNKNOWN_AUTHORITY = /^UNABLE_TO_(VERIFY|GET)_|SELF_SIGNED_CERT|^CERT_SIGNATURE_FAILURE$/;

/**
 * What to do about a server's certificate that Node refused, or nothing for any other error.
 * `howToTrust` says where this client is given a private authority.
 */
export function certificateAdvice(error: unknown, howToTrust: string): string | undefined {
  const code = codeOf(error);
  if (UNKNOWN_AUTHORITY.test(code))
    return `No trusted authority signed its certificate: ${howToTrust}.`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return 'Connect by a host name that its certificate lists.';
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID')
    return "Renew its certificate, or correct this machine's clock.";
  return undefined;
}
