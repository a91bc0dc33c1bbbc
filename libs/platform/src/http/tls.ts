import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { Config } from '../config.js';
import { messageOf, StartupError } from '../startup-error.js';

function readPem(variable: string, path: string | undefined): Buffer {
  if (!path)
    throw new StartupError(`HTTPS needs a certificate and its key. Set ${variable} as well.`);
  try {
    return readFileSync(path);
  } catch (error) {
    // The value is not repeated: it may be the key itself, given in place of its path.
    const cause = (error as NodeJS.ErrnoException).code;
    throw new StartupError(`Cannot read ${variable} (${cause}). Set it to the path of a PEM file.`);
  }
}

/** Undefined for plain HTTP. */
export function readTls({ tlsCert, tlsKey }: Config): { cert: Buffer; key: Buffer } | undefined {
  if (!tlsCert && !tlsKey) return undefined;
  const cert = readPem('COUNTERFOIL_TLS_CERT', tlsCert);
  const key = readPem('COUNTERFOIL_TLS_KEY', tlsKey);
  try {
    if (cert.length === 0 || key.length === 0) throw new Error('a file is empty');
    createSecureContext({ cert, key });
  } catch (error) {
    throw new StartupError(
      `Cannot use the certificate (${messageOf(error)}). COUNTERFOIL_TLS_CERT and COUNTERFOIL_TLS_KEY must name a PEM certificate and its own key, with no passphrase.`,
    );
  }
  return { cert, key };
}
