import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Appended } from '#ledger';
import { Database, Problem } from '#platform';
import type { WebhookEvent } from '#schemas';

const generateSecret = () => `whsec_${randomBytes(32).toString('base64')}`;

/** Signing secrets, which are kept beside the log. Each has the id of the record that introduced it. */
@Injectable()
export class WebhookSecrets {
  constructor(private readonly database: Database) {}

  /** Runs a write that introduces a secret, and gives the secret of the record that it answers with. */
  async introduce(
    { id, webhookId, secret }: { id: string; webhookId: string; secret?: string },
    write: () => Promise<Appended<WebhookEvent>>,
  ): Promise<{ appended: Appended<WebhookEvent>; secret: string | null }> {
    const discard = () => this.database.query('DELETE FROM webhook_secrets WHERE id = $1', [id]);
    // Stored first: a record without its secret would be an endpoint that nothing can be signed for.
    await this.database.query('INSERT INTO webhook_secrets VALUES ($1, $2, $3)', [
      id,
      webhookId,
      secret ?? generateSecret(),
    ]);
    const appended = await write().catch(async (error: unknown) => {
      // After any other failure the record may have been committed.
      if (error instanceof Problem && error.status < 500) await discard();
      throw error;
    });
    if (appended.record.id !== id) await discard();
    const stored = await this.read([appended.record.id]);
    return { appended, secret: stored.get(appended.record.id) ?? null };
  }

  async read(ids: string[]): Promise<Map<string, string>> {
    const rows = await this.database.query<{ id: string; secret: string }>(
      'SELECT id, secret FROM webhook_secrets WHERE id = ANY($1)',
      [ids],
    );
    return new Map(rows.map(({ id, secret }) => [id, secret]));
  }
}
