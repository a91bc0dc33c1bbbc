import type { Statement } from '#platform';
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
// left it, which also takes the lock. It returns a row if they happened.
const commitWith = (more: string) => `
  WITH head AS (
    UPDATE log_head SET size = $3::bigint, checkpoint = $4 WHERE size = $1::bigint AND checkpoint = $2 RETURNING size
  ), appended AS (
    INSERT INTO records (idx, hash_prefix, id, version, stream, type, hashes, leaf, content)
    SELECT generate_series($1, $3 - 1), unnest($5::bigint[]), unnest($6::uuid[]),
      unnest($7::integer[]), unnest($8::text[]), unnest($9::text[]), unnest($10::bytea[]),
      unnest($11::text[]), unnest($12::text[])
    FROM head
  )${more}
  SELECT FROM head`;

// Postgres would open the reservations and their indexes even to insert none.
const COMMIT = { name: 'commit', text: commitWith('') };
const COMMIT_AND_RESERVE = {
  name: 'commit and reserve',
  text: commitWith(`, reserved AS (
    INSERT INTO reservations (key, fingerprint, first_index, count, checkpoint)
    SELECT r.*, $4 FROM head, unnest($13::uuid[], $14::uuid[], $15::bigint[], $16::integer[]) r
  )`),
};

export function commitOf(
  from: Tip,
  { tip, rows, reservations }: Extension,
): [Statement, unknown[]] {
  const column = <Value>(element: Element<Value>, of: (row: NewRow) => Value) =>
    binaryArray(element, rows.map(of));
  const values = [
    from.size,
    from.checkpoint,
    tip.size,
    tip.checkpoint,
    column(HASH_PREFIX, ({ record }) => record.leafHash),
    column(UUID, ({ record }) => record.id),
    column(INTEGER, ({ record }) => record.version),
    column(TEXT, ({ record }) => record.stream),
    column(TEXT, ({ record }) => record.type),
    column(BYTES, ({ hashes }) => hashes),
    column(TEXT, ({ record }) => record.leaf),
    column(TEXT, ({ contentText }) => contentText),
  ];
  if (reservations.length === 0) return [COMMIT, values];
  const reserved = [
    binaryArray(
      UUID,
      reservations.map(({ key }) => key),
    ),
    reservations.map(({ fingerprint }) => fingerprint),
    reservations.map(({ firstIndex }) => firstIndex),
    reservations.map(({ count }) => count),
  ];
  return [COMMIT_AND_RESERVE, [...values, ...reserved]];
}
