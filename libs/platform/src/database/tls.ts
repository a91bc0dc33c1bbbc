import { certificateAdvice } from '../certificate-faults.js';
import { messageOf, StartupError } from '../startup-error.js';

const VARIABLE = 'COUNTERFOIL_DATABASE_URL';
/** The parameters at which the driver decides about TLS. It passes over any that it does not know. */
const DECIDING = /^ssl(mode|rootcert|cert|key|negotiation)?$/;

/** The driver verifies in full under these modes too, but warns at length that it will cease to. */
const VERIFIED_MODES = /(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/g;

/** The URL with its TLS mode spelt out. One that would go unencrypted for a misspelling is refused. */
export function withTlsModeSpeltOut(url: string): string {
  const parameters = new URLSearchParams(url.split(/\?(.*)/s)[1]);
  const aboutTls = [...parameters.keys()].filter((name) => /ssl|tls/i.test(name));
  if (aboutTls.length > 0 && !aboutTls.some((name) => DECIDING.test(name))) {
    throw new StartupError(
      `${VARIABLE} has the parameter ${aboutTls[0]}, which does not turn TLS on. Write sslmode=verify-full, or sslmode=disable.`,
    );
  }
  if (parameters.get('uselibpqcompat') === 'true') return url;
  return url.replace(VERIFIED_MODES, 'verify-full');
}

/** What to do about a connection that failed over TLS, or for want of it. */
export function tlsAdvice(error: unknown): string | undefined {
  const message = messageOf(error);
  if (message.includes('does not support SSL'))
    return `Turn ssl on in Postgres or, on a network that you trust, put sslmode=disable in ${VARIABLE}.`;
  if (/no encryption$|(SSL|TLS).* required/.test(message))
    return `If it takes only TLS, add sslmode=verify-full to ${VARIABLE}.`;
  if (message.includes('valid client certificate'))
    return `Name your certificate and its key by sslcert=FILE and sslkey=FILE in ${VARIABLE}.`;
  if (/E(NOENT|ACCES|ISDIR): .*, (open|read)/.test(message))
    return `In ${VARIABLE}, sslrootcert, sslcert and sslkey must name PEM files that this user can read.`;
  return certificateAdvice(
    error,
    `name its authority's PEM file by sslrootcert=FILE in ${VARIABLE}`,
  );
}
