import { Injectable } from '@nestjs/common';
import { ContentAccess, LogStore, newId, pageOf, Projections, type Draft } from '#ledger';
import { Database, notFound, type Caller } from '#platform';
import {
  streamOf,
  type EventOf,
  type Page,
  type PageQuery,
  type TrackedClaim,
  type TrackedClaimsQuery,
  type TrackedReading,
} from '#schemas';
import { requestOf } from '../domain/queued-check.js';
import { readingOf, subjectOf, type Tracked } from '../domain/tracked-claim.js';
import { trackedView } from './tracked.view.js';

type Begun = EventOf<'claim.tracked'>;

interface Held {
  tracked: number;
  newest: number | null;
}

/** The records that queue a claim's next check. They conflict if its stream has moved on. */
export function nextCheckOf(
  claim: Pick<Tracked, 'id' | 'agentId' | 'version'>,
  content: Begun['content'],
): Draft[] {
  const facts = { ...subjectOf(claim), checkId: newId() };
  const stream = streamOf.trackedClaim(claim.id);
  return [
    { type: 'claim.queued', stream, expectedVersion: claim.version, facts, content: {} },
    requestOf(facts, { method: 'evidence', ...content }),
  ];
}

@Injectable()
export class TrackedClaims {
  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly access: ContentAccess,
  ) {}

  async get(id: string): Promise<Tracked> {
    const [claim] = await this.where('id = $1', [id]);
    if (!claim) throw notFound('claim', id);
    return claim;
  }

  /** How many claims an agent tracks, and the index of the newest that it ever did, at one moment. */
  async heldBy(agentId: string): Promise<Held> {
    await this.projections.catchUp(trackedView);
    const [held] = await this.database.query<Held>(
      `SELECT (SELECT count(*) FROM tracked_claims WHERE agent_id = $1 AND status = 'tracked') AS tracked,
         (SELECT max(idx) FROM tracked_claims WHERE agent_id = $1) AS newest`,
      [agentId],
    );
    return held ?? { tracked: 0, newest: null };
  }

  async list(caller: Caller, query: TrackedClaimsQuery): Promise<Page<TrackedClaim>> {
    const { agentId = null, status = null, cursor = Number.MAX_SAFE_INTEGER, limit } = query;
    const claims = await this.where(
      `($1::uuid IS NULL OR agent_id = $1) AND ($2::text IS NULL OR status = $2) AND idx < $3
       ORDER BY idx DESC LIMIT $4`,
      [agentId, status, cursor, limit + 1],
    );
    return pageOf(claims, query, (shown) => this.viewsFor(caller, shown));
  }

  async viewOf(caller: Caller, id: string): Promise<TrackedClaim> {
    const [view] = await this.viewsFor(caller, [await this.get(id)]);
    if (!view) throw notFound('claim', id);
    return view;
  }

  async history(id: string, page: PageQuery): Promise<Page<TrackedReading>> {
    await this.get(id);
    const rows = await this.database.query<{ index: number }>(
      'SELECT idx AS index FROM tracked_readings WHERE tracked_id = $1 AND idx < $2 ORDER BY idx DESC LIMIT $3',
      [id, page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
    );
    return pageOf(rows, page, async (shown) =>
      (await this.store.at<EventOf<'claim.rechecked'>>(shown.map(({ index }) => index))).map(
        readingOf,
      ),
    );
  }

  /** The records that began these claims, with their text. */
  beginningsOf(claims: Tracked[]) {
    const indexes = claims.map(({ index }) => index);
    return this.store.at<Begun>(indexes, { contentOf: ['claim.tracked'] });
  }

  private async viewsFor(caller: Caller, claims: Tracked[]): Promise<TrackedClaim[]> {
    const texts = new Map<string, string | undefined>();
    for (const begun of await this.beginningsOf(claims))
      if (await this.access.mayRead(caller, begun)) texts.set(begun.id, begun.content?.value.text);
    return claims.map(
      ({ id, at, agentId, status, everySeconds, latest, runningCheckId, nextCheckAt }) => ({
        id,
        at,
        agentId,
        status,
        everySeconds,
        text: texts.get(id),
        latest,
        runningCheckId,
        nextCheckAt,
      }),
    );
  }

  private async where(condition: string, values: unknown[]): Promise<Tracked[]> {
    await this.projections.catchUp(trackedView);
    const sql = `SELECT state FROM tracked_claims WHERE ${condition}`;
    return (await this.database.query<{ state: Tracked }>(sql, values)).map(({ state }) => state);
  }
}
