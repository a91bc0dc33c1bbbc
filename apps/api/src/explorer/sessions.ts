import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '#platform';
import { sha256Hex } from '#proof';

export const SESSION_SECONDS = 12 * 3600;
const SESSIONS_PER_KEY = 20;

const CIPHER = 'aes-256-gcm';
const TAG_BYTES = 16;
// Each token seals one message, so the nonce need not vary.
const NONCE = Buffer.alloc(12);
const sealingKeyOf = (token: string) => createHmac('sha256', token).update('seal').digest();

function seal(apiKey: string, token: string): Buffer {
  const cipher = createCipheriv(CIPHER, sealingKeyOf(token), NONCE);
  const sealed = Buffer.concat([cipher.update(apiKey), cipher.final()]);
  return Buffer.concat([cipher.getAuthTag(), sealed]);
}

function unseal(sealed: Buffer, token: string): string {
  const decipher = createDecipheriv(CIPHER, sealingKeyOf(token), NONCE);
  decipher.setAuthTag(sealed.subarray(0, TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(TAG_BYTES)), decipher.final()]).toString();
}

/**
 * A session is an API key, stored encrypted under a token that only the browser holds. Neither the
 * table nor the cookie gives the key away alone, and whatever ends the key ends the session.
 */
@Injectable()
export class Sessions {
  constructor(private readonly database: Database) {}

  /** Returns the token. */
  async open(apiKey: string, keyId: string): Promise<string> {
    const token = randomBytes(32).toString('base64url');
    await this.database.query(
      'INSERT INTO sessions VALUES ($1, $2, $3, now() + make_interval(secs => $4))',
      [sha256Hex(token), keyId, seal(apiKey, token), SESSION_SECONDS],
    );
    // After the insert, so that of several sign-ins at once the last sees them all.
    await this.database.query(
      `DELETE FROM sessions WHERE expires_at < now() OR token_hash = ANY (ARRAY(
         SELECT token_hash FROM sessions WHERE key_id = $1 ORDER BY expires_at DESC, token_hash OFFSET $2))`,
      [keyId, SESSIONS_PER_KEY],
    );
    return token;
  }

  async keyOf(token: string): Promise<string | undefined> {
    const [row] = await this.database.query<{ sealed: Buffer }>(
      'SELECT sealed_key AS sealed FROM sessions WHERE token_hash = $1 AND expires_at > now()',
      [sha256Hex(token)],
    );
    return row && unseal(row.sealed, token);
  }

  async close(token: string): Promise<void> {
    await this.database.query('DELETE FROM sessions WHERE token_hash = $1', [sha256Hex(token)]);
  }
}
