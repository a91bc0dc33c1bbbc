import { createHmac, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Not, type Repository } from 'typeorm';
import { sha256Hex } from '#proof';
import type { Role } from '#schemas';
import { CONFIG, type Config } from '../config.js';
import { Database } from '../database/database.js';
import { ApiKeyRow } from './api-key.entity.js';
import type { Caller } from './caller.js';

const ROOT: Caller = { role: 'admin', keyId: 'root' };
const ROOT_KEY_HASH = 'admin key hash';

/** How long another node may go on accepting a key after its revocation. */
const REVOCATION_LAG_MS = 1000;

/** SQL: a row of `api_keys` has been revoked, or rotated long enough ago. */
export const KEY_HAS_ENDED = '(revoked OR (expires_at IS NOT NULL AND expires_at <= now()))';

const WORKING = {
  name: 'working key',
  text: `SELECT id, role, agent_id AS "agentId" FROM api_keys WHERE hash = $1 AND NOT ${KEY_HAS_ENDED}`,
};
const ENDED_COUNT = {
  name: 'ended keys',
  text: `SELECT count(*) FROM api_keys WHERE ${KEY_HAS_ENDED}`,
};
const ENDED_AMONG = {
  name: 'ended among',
  text: `SELECT id FROM api_keys WHERE id = ANY($1) AND ${KEY_HAS_ENDED}`,
};

type KeyHolder = Pick<ApiKeyRow, 'id' | 'role' | 'agentId'>;

// Keys are 256 random bits, so a fast hash is enough, and its timing tells a guesser nothing.
const hashOf = sha256Hex;
const randomText = () => randomBytes(32).toString('base64url');
export const generateApiKey = () => `cf_${randomText()}`;
const deriveKey = (askedWith: string, seed: string) =>
  `cf_${createHmac('sha256', askedWith).update(seed).digest('base64url')}`;

function callerOf({ id: keyId, role, agentId }: KeyHolder): Caller {
  return role === 'agent' ? { role, keyId, agentId: String(agentId) } : { role, keyId };
}

@Injectable()
export class ApiKeys {
  private readonly rows: Repository<ApiKeyRow>;
  private readonly rootHashes = new Set<string>();
  private callers = this.emptyCache();
  private revokedCount = 0;
  private revocationsReadAt = -Infinity;
  private readingRevocations: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {
    this.rows = database.dataSource.getRepository(ApiKeyRow);
    if (config.adminKey) this.acceptAsAdmin(config.adminKey);
  }

  /** Honours a key for the life of this process only. */
  acceptAsAdmin(apiKey: string): void {
    this.rootHashes.add(hashOf(apiKey));
  }

  /** With no admin key configured, one is generated. It is returned the first time, and never again. */
  async ensureAdminKey(): Promise<string | undefined> {
    if (this.config.adminKey) return undefined;
    const apiKey = generateApiKey();
    const stored = await this.database.setOnce(ROOT_KEY_HASH, hashOf(apiKey));
    this.rootHashes.add(stored);
    return stored === hashOf(apiKey) ? apiKey : undefined;
  }

  /** Answers at once if it can, since every request asks. */
  identify(apiKey: string): Caller | Promise<Caller | null> {
    const hash = hashOf(apiKey);
    if (this.rootHashes.has(hash)) return ROOT;
    const isStale = performance.now() - this.revocationsReadAt > REVOCATION_LAG_MS;
    return (!isStale && this.callers.get(hash)) || this.lookUp(hash, isStale);
  }

  private async lookUp(hash: string, isStale: boolean): Promise<Caller | null> {
    if (isStale) await (this.readingRevocations ??= this.readRevocations());
    // Held across the lookup: if a revocation replaces the cache meanwhile, a stale row is not kept.
    const { callers } = this;
    const cached = callers.get(hash);
    if (cached) return cached;
    const [row = null] = await this.database.query<KeyHolder>(WORKING, [hash]);
    if (row) callers.set(hash, callerOf(row));
    return row && callerOf(row);
  }

  /** A key made with `recallWith` can be shown again to whoever presents that same secret. */
  async create(
    key: { id: string; role: Role; agentId?: string },
    recallWith?: string,
  ): Promise<string> {
    const seed = recallWith ? randomText() : null;
    const apiKey = recallWith && seed ? deriveKey(recallWith, seed) : generateApiKey();
    await this.rows.insert({ ...key, hash: hashOf(apiKey), seed, revoked: false });
    return apiKey;
  }

  /** For a key that was never shown to anyone. */
  async discard(id: string): Promise<void> {
    // Other nodes notice a revocation by the count of ended keys, which therefore must never fall.
    await this.rows.delete({ id, revoked: false });
  }

  async recall(id: string, askedWith: string | undefined): Promise<string | null> {
    const row = await this.rows.findOneBy({ id });
    if (!row?.seed || !askedWith) return null;
    const apiKey = deriveKey(askedWith, row.seed);
    return hashOf(apiKey) === row.hash ? apiKey : null;
  }

  /** False if there is no such key. */
  async revoke(id: string): Promise<boolean> {
    const { affected } = await this.rows.update(id, { revoked: true });
    this.callers = this.emptyCache();
    return affected === 1;
  }

  async revokeOthersOf(agentId: string, keptId: string): Promise<void> {
    await this.rows.update({ agentId, id: Not(keptId) }, { revoked: true });
    this.callers = this.emptyCache();
  }

  /** An earlier end that is set already stands. */
  async endIn(id: string, seconds: number): Promise<void> {
    await this.database.query(
      'UPDATE api_keys SET expires_at = least(expires_at, now() + make_interval(secs => $2)) WHERE id = $1',
      [id, seconds],
    );
    this.callers = this.emptyCache();
  }

  holderOf(id: string): Promise<KeyHolder | null> {
    return this.rows.findOneBy({ id });
  }

  async endedAmong(ids: string[]): Promise<Set<string>> {
    return new Set(
      (await this.database.query<{ id: string }>(ENDED_AMONG, [ids])).map(({ id }) => id),
    );
  }

  private emptyCache() {
    return new LRUCache<string, Caller>({ max: 50_000 });
  }

  private async readRevocations(): Promise<void> {
    try {
      const startedAt = performance.now();
      const [{ count } = { count: 0 }] = await this.database.query<{ count: number }>(ENDED_COUNT);
      if (count !== this.revokedCount) this.callers = this.emptyCache();
      this.revokedCount = count;
      this.revocationsReadAt = startedAt;
    } finally {
      this.readingRevocations = undefined;
    }
  }
}
