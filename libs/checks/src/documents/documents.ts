import { Injectable } from '@nestjs/common';
import { pageOf, Projections, Streams, type Aggregate } from '#ledger';
import { Database } from '#platform';
import type { DocumentsGrantEvent, DocumentView, Page, PageQuery, Passage } from '#schemas';
import { documentsView } from './documents.view.js';

const MAX_PASSAGES = 8;
const MAX_PER_DOCUMENT = 3;
/** Ranking reads every candidate, and a common word is in most passages. */
const CANDIDATES_PER_TERM = 100;
const MAX_WORDS = 24;

// A term is the whole claim, all its names, or one word. Taking a few candidates for each means that
// the passages with a rare one are never crowded out, and shows how rare, and so how telling, it is.
const SEARCH = `
  WITH terms AS MATERIALIZED (
    SELECT DISTINCT query FROM unnest($1::text[]) term, plainto_tsquery('english', term) query
    WHERE numnode(query) > 0
  ), hits AS MATERIALIZED (
    SELECT query, document_id, place FROM terms, LATERAL (
      SELECT document_id, place FROM document_passages WHERE words @@ query
      LIMIT ${CANDIDATES_PER_TERM}
    ) found
  ), weights AS MATERIALIZED (
    SELECT query, ln(1 + ${CANDIDATES_PER_TERM}.0 / count(*))::float AS weight FROM hits GROUP BY query
  ), ranked AS (
    SELECT document_id, place, text, (SELECT sum(weight) FROM weights WHERE words @@ query) AS rank
    FROM (SELECT DISTINCT document_id, place FROM hits) candidates
    JOIN document_passages USING (document_id, place)
  )
  SELECT listing, text FROM (
    SELECT *, row_number() OVER (PARTITION BY document_id ORDER BY rank DESC, place) AS nth FROM ranked
  ) best JOIN documents ON id = document_id
  WHERE nth <= ${MAX_PER_DOCUMENT} ORDER BY rank DESC, idx DESC, place LIMIT ${MAX_PASSAGES}`;

export const searcherAggregate: Aggregate<boolean, DocumentsGrantEvent, never> = {
  kind: 'searcher',
  initial: false,
  evolve: (_earlier, { facts }) => facts.granted,
  refusals: {},
};

/** The operator's own documents, as evidence. */
@Injectable()
export class Documents {
  constructor(
    private readonly streams: Streams,
    private readonly projections: Projections,
    private readonly database: Database,
  ) {
    projections.add(documentsView);
  }

  async isGranted(agentId: string): Promise<boolean> {
    return (await this.streams.load(searcherAggregate, agentId)).state;
  }

  /** An agent reads a check made in its name, so it needs the grant whoever asks. */
  async maySearch(actor: string, agentId: string | null): Promise<boolean> {
    return agentId ? this.isGranted(agentId) : actor !== 'anonymous';
  }

  async search(claim: string, entities: string[]): Promise<Passage[]> {
    await this.projections.catchUp(documentsView);
    const names = entities.join(' ');
    const words = new Set(`${names} ${claim}`.toLowerCase().split(/\s+/));
    const terms = [claim, names, ...[...words].slice(0, MAX_WORDS)];
    const rows = await this.database.query<{ listing: string; text: string }>(SEARCH, [
      terms.map((term) => term.replaceAll('\0', ' ')),
    ]);
    return rows.map(({ listing, text }) => {
      const { id, title, url } = JSON.parse(listing) as DocumentView;
      return { title, url, text, work: `document ${id}` };
    });
  }

  async list(page: PageQuery): Promise<Page<DocumentView>> {
    await this.projections.catchUp(documentsView);
    const rows = await this.database.query<{ index: number; listing: string }>(
      'SELECT idx AS index, listing FROM documents WHERE idx < $1 ORDER BY idx DESC LIMIT $2',
      [page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
    );
    return pageOf(rows, page, (shown) =>
      shown.map(({ listing }) => JSON.parse(listing) as DocumentView),
    );
  }
}
