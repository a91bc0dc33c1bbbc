import { Injectable } from '@nestjs/common';
import { Database, type Caller } from '#platform';

const ENDED = {
  name: 'ended keys',
  text: 'SELECT id, revoked FROM api_keys WHERE id = ANY($1) AND (revoked OR expires_at <= now())',
};

/** Null without a key, and for the first admin key, which is changed in the settings instead. */
export const revocableKeyOf = (caller: Caller) =>
  'keyId' in caller && caller.keyId !== 'root' ? caller.keyId : null;

/** For what outlasts the request that a key was shown with. */
@Injectable()
export class RevokedKeys {
  constructor(private readonly database: Database) {}

  /** Those that no longer work, and why. A key expires when it has been rotated. */
  async among(keyIds: (string | null)[]): Promise<Map<string | null, 'revoked' | 'expired'>> {
    const asked = [...new Set(keyIds)].filter((id) => id !== null);
    if (asked.length === 0) return new Map();
    const rows = await this.database.query<{ id: string; revoked: boolean }>(ENDED, [asked]);
    return new Map(rows.map(({ id, revoked }) => [id, revoked ? 'revoked' : 'expired']));
  }
}
