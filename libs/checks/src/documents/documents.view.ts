import type { EntityManager } from 'typeorm';
import type { Entry, Projection } from '#ledger';
import type { Content } from '#proof';
import type { DocumentEvent, DocumentView, EventOf } from '#schemas';
import { piecesOf } from '#verifiers';

const PASSAGE_LENGTH = 900;

type Added = EventOf<'document.added'>;

export function listingOf(
  { id, at }: Entry<Added>,
  { title, url, text }: Added['content'],
): DocumentView {
  return { id, at, title, url, characters: text.length };
}

/** Postgres text cannot hold NUL. */
const storable = (text: string) => text.replaceAll('\0', ' ');

async function add(manager: EntityManager, entry: Entry<Added>): Promise<void> {
  const [{ content }] = await manager.query<[{ content: string | null }]>(
    'SELECT content FROM records WHERE idx = $1',
    [entry.index],
  );
  if (content === null) return;
  const { value } = JSON.parse(content) as Content<Added['content']>;
  await manager.query('INSERT INTO documents VALUES ($1, $2, $3)', [
    entry.index,
    entry.id,
    JSON.stringify(listingOf(entry, value)),
  ]);
  const passages = piecesOf(storable(value.text).replace(/\r\n?/g, '\n'), PASSAGE_LENGTH);
  await manager.query(
    `INSERT INTO document_passages
     SELECT $1, place, text, to_tsvector('english', normalize(text || ' ' || $3, NFKC))
     FROM json_array_elements_text($2) WITH ORDINALITY AS passage (text, place)`,
    [entry.id, JSON.stringify(passages), storable(value.title)],
  );
}

async function drop(manager: EntityManager, id: string): Promise<void> {
  await manager.query('DELETE FROM document_passages WHERE document_id = $1', [id]);
  await manager.query('DELETE FROM documents WHERE id = $1', [id]);
}

/** Unlike other views it holds content, so it follows erasures too. */
export const documentsView: Projection<DocumentEvent | EventOf<'content.erased'>> = {
  name: 'documents',
  version: 1,
  tables: ['documents', 'document_passages'],
  types: ['document.added', 'document.removed', 'content.erased'],
  async apply(manager, entries) {
    for (const entry of entries) {
      if (entry.type === 'document.added') await add(manager, entry);
      else if (entry.type === 'document.removed') await drop(manager, entry.facts.documentId);
      else await drop(manager, entry.facts.subjectId);
    }
  },
};
