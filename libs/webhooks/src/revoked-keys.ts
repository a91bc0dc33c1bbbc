import { Injectable } from '@nestjs/common';
import { Database, type Caller } from '#platform';

const REVOKED = {
  name: 'revoked among',
  text: 'SELECT id FROM api_keys WHERE revoked AND id = ANY($1)',
};

/** Null without a key, and for the first admin key, which is changed in the settings instead. */
export const revocableKeyOf = (caller: Caller) =>
  'keyId' in caller && caller.keyId !== 'root' ? caller.keyId : null;

/** For what outlasts the request that a key was shown with. */
@Injectable()
export class RevokedKeys {
  constructor(private readonly database: Database) {}

  async among(keyIds: (string | null)[]): Promise<Set<string | null>> {
    const asked = [...new Set(keyIds)].filter((id) => id !== null);
    if (asked.length === 0) return new Set();
    const rows = await this.database.query<{ id: string }>(REVOKED, [asked]);
    return new Set(rows.map(({ id }) => id));
  }
}
