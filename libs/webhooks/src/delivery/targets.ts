import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Streams, SYSTEM } from '#ledger';
import { Problem, type Caller } from '#platform';
import { streamOf, type PauseReason } from '#schemas';
import { decide, type Endpoint } from '../domain/endpoint.js';
import { WebhookSecrets } from '../endpoints/secrets.js';
import { webhookAggregate, WITH_URL } from '../endpoints/webhook.aggregate.js';
import { Books } from './books.js';

/** Where and how an endpoint's deliveries go. */
export interface Target {
  url: URL;
  /** Whose right to read content applies. */
  reader: Caller;
  keys: Buffer[];
}

interface Known {
  endpoint: Endpoint;
  version: number;
  keys: { bytes: Buffer; untilMs: number }[];
}

const UNCHANGED = {
  name: 'unchanged endpoints',
  text: `SELECT stream FROM unnest($1::text[], $2::int[], $3::bigint[]) known (stream, version, idx)
    WHERE (SELECT max(version) FROM records WHERE stream = known.stream) = version
      AND (SELECT content IS NOT NULL FROM records WHERE idx = known.idx)`,
};

// Whoever stole a key must not go on reading through an endpoint. A key that has only expired was
// rotated as a matter of routine, and its endpoints go on.
const REVOKED = {
  name: 'revoked among',
  text: 'SELECT id FROM api_keys WHERE revoked AND id = ANY($1)',
};

@Injectable()
export class Targets {
  private readonly known = new LRUCache<string, Known>({ max: 10_000 });

  constructor(
    private readonly books: Books,
    private readonly streams: Streams,
    private readonly secrets: WebhookSecrets,
  ) {}

  /** Those of these endpoints that may be sent to at this moment. Any that has lost that right is paused. */
  async of(ids: string[]): Promise<Map<string, Target>> {
    const all = await this.current(ids);
    const revoked = await this.revokedAmong(all.flatMap(({ endpoint }) => endpoint.keyId ?? []));
    const targets = new Map<string, Target>();
    for (const { endpoint, keys } of all) {
      const { id, status, url, agentId } = endpoint.webhook;
      if (status !== 'active') continue;
      if (url === null) await this.pause(id, 'erased');
      else if (revoked.has(endpoint.keyId)) await this.pause(id, 'key_revoked');
      else {
        targets.set(id, {
          url: new URL(url),
          reader: agentId ? { role: 'agent', keyId: id, agentId } : { role: 'admin', keyId: id },
          keys: keys.filter(({ untilMs }) => untilMs > Date.now()).map(({ bytes }) => bytes),
        });
      }
    }
    return targets;
  }

  async pause(id: string, reason: PauseReason): Promise<void> {
    await this.streams
      .decide(SYSTEM, webhookAggregate, id, (endpoint) =>
        decide(endpoint, { agentId: null, keyId: null }, { to: 'pause', reason }),
      )
      .catch((error: unknown) => {
        // It has been deleted meanwhile.
        if (!(error instanceof Problem && error.status === 404)) throw error;
      });
  }

  private async revokedAmong(keyIds: string[]): Promise<Set<string | null>> {
    const rows = keyIds.length > 0 ? await this.books.read<{ id: string }>(REVOKED, keyIds) : [];
    return new Set(rows.map(({ id }) => id));
  }

  private async current(ids: string[]): Promise<Known[]> {
    const cached = ids.flatMap((id) => this.known.get(id) ?? []);
    const streamIn = ({ endpoint }: Known) => streamOf.webhook(endpoint.webhook.id);
    const rows = await this.books.read<{ stream: string }>(
      UNCHANGED,
      cached.map(streamIn),
      cached.map(({ version }) => version),
      cached.map(({ endpoint }) => endpoint.urlIndex),
    );
    const unchanged = new Set(rows.map(({ stream }) => stream));
    const stale = ids.filter((id) => !unchanged.has(streamOf.webhook(id)));
    const fresh = stale.length > 0 ? await this.load(stale) : [];
    return [...cached.filter((known) => unchanged.has(streamIn(known))), ...fresh];
  }

  private async load(ids: string[]): Promise<Known[]> {
    const loaded = await Promise.all(
      ids.map((id) => this.streams.load(webhookAggregate, id, WITH_URL)),
    );
    const secrets = await this.secrets.read(
      loaded.flatMap(({ state }) => state?.secrets.map(({ id }) => id) ?? []),
    );
    return loaded.flatMap(({ state: endpoint, records }) => {
      if (!endpoint) return [];
      const keys = endpoint.secrets.flatMap(({ id, untilMs }) => {
        const secret = secrets.get(id)?.replace('whsec_', '');
        return secret ? { bytes: Buffer.from(secret, 'base64'), untilMs } : [];
      });
      const known = { endpoint, version: records.length, keys };
      this.known.set(endpoint.webhook.id, known);
      return known;
    });
  }
}
