import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { MAX } from 'uuid';
import { entryFrom } from '#ledger';
import { Database, isOperator, KEY_HAS_ENDED, speakingFor, type Caller } from '#platform';
import type { KeysQuery, ListedKey, Page } from '#schemas';

/** Newest first. The first admin key is a setting, and is not among them. */
export class ListKeys extends Query<Page<ListedKey>> {
  constructor(
    readonly caller: Caller,
    readonly filter: KeysQuery,
  ) {
    super();
  }
}

type Row = Omit<ListedKey, 'createdAt' | 'expiresAt'> & { leaf: string; expires: Date | null };

// A key is stored before its record is, and counts only once both are.
const KEYS = `
  SELECT id, role, agent_id AS "agentId", ${KEY_HAS_ENDED} AS revoked, expires_at AS expires, leaf
  FROM api_keys, LATERAL (SELECT leaf FROM records WHERE id = api_keys.id LIMIT 1) issued
  WHERE id < $1 AND ($3::text IS NULL OR role = $3) AND ($4::uuid IS NULL OR agent_id = $4)
    AND ($5::boolean IS NULL OR ${KEY_HAS_ENDED} = $5)
  ORDER BY id DESC LIMIT $2`;

export async function readKeys(database: Database, filter: KeysQuery): Promise<Page<ListedKey>> {
  const { cursor = MAX, limit, role, agentId, revoked } = filter;
  const rows = await database.query<Row>(KEYS, [cursor, limit + 1, role, agentId, revoked]);
  const data = rows.slice(0, limit).map(({ leaf, expires, ...key }) => ({
    ...key,
    createdAt: entryFrom(leaf).at,
    expiresAt: expires?.toISOString() ?? null,
  }));
  return { data, nextCursor: rows.length > limit ? (data.at(-1)?.id ?? null) : null };
}

@QueryHandler(ListKeys)
export class ListKeysHandler implements IQueryHandler<ListKeys> {
  constructor(private readonly database: Database) {}

  execute({ caller, filter }: ListKeys): Promise<Page<ListedKey>> {
    const agentId = isOperator(caller)
      ? filter.agentId
      : speakingFor(caller, filter.agentId, 'agentId');
    return readKeys(this.database, { ...filter, agentId });
  }
}
