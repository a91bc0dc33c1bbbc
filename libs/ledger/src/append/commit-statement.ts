import {
  binaryArray,
  BYTES,
  HASH_PREFIX,
  INTEGER,
  TEXT,
  UUID,
  type Element,
} from './binary-array.js';
import type { Extension, NewRow, Tip } from './extend-log.js';

// The whole commit is one statement. Its inserts depend on the head having moved from where we
// left it, which also takes the lock.
export const COMMIT = {
  name: 'commit',
  text: `
    WITH head AS (
      UPDATE log_head SET size = $3::bigint, checkpoint = $4 WHERE size = $1::bigint AND checkpoint = $2 RETURNING size
    ), reserved AS (
      INSERT INTO reservations (key, fingerprint, first_index, count, checkpoint)
      SELECT r.*, $4 FROM head, unnest($5::uuid[], $6::uuid[], $7::bigint[], $8::integer[]) r
    ), appended AS (
      INSERT INTO records (idx, hash_prefix, id, version, stream, type, hashes, leaf, content)
      SELECT generate_series($1, $3 - 1), unnest($9::bigint[]), unnest($10::uuid[]),
        unnest($11::integer[]), unnest($12::text[]), unnest($13::text[]), unnest($14::bytea[]),
        unnest($15::text[]), unnest($16::text[])
      FROM head
    )
    SELECT size FROM head`,
};

export function commitValues(from: Tip, { tip, rows, reservations }: Extension): unknown[] {
  const column = <Value>(element: Element<Value>, of: (row: NewRow) => Value) =>
    binaryArray(element, rows.map(of));
  return [
    from.size,
    from.checkpoint,
    tip.size,
    tip.checkpoint,
    binaryArray(
      UUID,
      reservations.map(({ key }) => key),
    ),
    reservations.map(({ fingerprint }) => fingerprint),
    reservations.map(({ firstIndex }) => firstIndex),
    reservations.map(({ count }) => count),
    column(HASH_PREFIX, ({ record }) => record.leafHash),
    column(UUID, ({ record }) => record.id),
    column(INTEGER, ({ record }) => record.version),
    column(TEXT, ({ record }) => record.stream),
    column(TEXT, ({ record }) => record.type),
    column(BYTES, ({ hashes }) => hashes),
    column(TEXT, ({ record }) => record.leaf),
    column(TEXT, ({ contentText }) => contentText),
  ];
}
