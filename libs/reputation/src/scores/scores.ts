import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Agents } from '#agents';
import { batched, LogStore, pageOf, Projections } from '#ledger';
import { Database } from '#platform';
import {
  confidenceOf,
  newcomer,
  partsOf,
  POLICY,
  trackRecordOf,
  POLICY_VERSION,
  STARTING_SCORE,
  tierOf,
  witnessOf,
  type ScoredEntry,
  type ScoredEvent,
  type Standing,
} from '#repid';
import type { Page, PageQuery, Repid, ScoreMove } from '#schemas';
import { scoresView } from './scores.view.js';

const PATIENCE_MS = 1000;

export interface Scored {
  score: number;
  standing: Standing;
}

/** The cursor moves in the transaction that moves the scores, so one statement sees them agree. */
export const VIEW_SIZE = `(SELECT position AS size FROM projections WHERE name = '${scoresView.name}') view`;

const CURRENT = {
  name: 'current score',
  text: `SELECT size, score, standing FROM unnest($1::uuid[]) WITH ORDINALITY asked (agent_id, place)
         CROSS JOIN ${VIEW_SIZE} LEFT JOIN standings USING (agent_id) ORDER BY place`,
};

const MOVES = {
  name: 'score moves',
  text: `SELECT idx AS index, score, change FROM score_moves
         WHERE agent_id = $1 AND idx < $2 ORDER BY idx DESC LIMIT $3`,
};

export const repidOf = ({ score, standing }: Scored): Repid => ({
  score,
  tier: tierOf(score),
  confidence: confidenceOf(standing),
  policy: POLICY_VERSION,
});

export const breakdownOf = (scored: Scored & { size: number }) => ({
  size: scored.size,
  repid: repidOf(scored),
  parts: partsOf(scored.standing, POLICY),
  record: trackRecordOf(scored.standing, POLICY),
});

/** `pageOf`, for rows that are not in log order. */
export function pageBy<Row>(
  rows: Row[],
  limit: number,
  cursorOf: (last: Row) => string,
): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last ? cursorOf(last) : null };
}

function causeOf(entry: ScoredEntry): string | null {
  switch (entry.type) {
    case 'repid.epoch':
      return null;
    case 'agent.registered':
    case 'agent.vouched':
    case 'agent.unvouched':
      return entry.facts.agentId;
    default:
      return witnessOf(entry);
  }
}

/** Reads one agent's score. An agent that the view has not reached is a newcomer. */
@Injectable()
export class Scores {
  constructor(
    private readonly agents: Agents,
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly projections: Projections,
  ) {}

  catchUp(): Promise<void> {
    return this.projections.catchUp(scoresView);
  }

  /** For pages that people read, where a moment's staleness is better than waiting out an epoch. */
  async catchUpBriefly(): Promise<void> {
    await Promise.race([this.catchUp(), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  mustKnow(agentId: string): Promise<void> {
    return this.agents.mustExist([agentId], () => 'id');
  }

  readonly current = batched(async (agentIds: readonly string[]) => {
    const rows = await this.database.query<
      { size: number } & (Scored | Record<keyof Scored, null>)
    >(CURRENT, [agentIds]);
    return rows.map((row): Scored & { size: number } =>
      row.standing ? row : { size: row.size, score: STARTING_SCORE, standing: newcomer() },
    );
  });

  /** The view must have reached this size. */
  async at(agentId: string, size: number): Promise<number> {
    const [last] = await this.moves(agentId, size, 1);
    return last?.score ?? STARTING_SCORE;
  }

  async history(agentId: string, page: PageQuery): Promise<Page<ScoreMove>> {
    const before = Number(page.cursor ?? Number.MAX_SAFE_INTEGER);
    return pageOf(await this.moves(agentId, before, page.limit + 1), page, async (moves) => {
      const records = await this.store.at<ScoredEvent>(moves.map(({ index }) => index));
      return moves.map((move, i) => {
        const record = records[i];
        assert(record, 'a move is made by a record');
        const { id: receiptId, type, at } = record;
        return { receiptId, type, at, byAgentId: causeOf(record), ...move };
      });
    });
  }

  private moves(agentId: string, before: number, limit: number) {
    return this.database.query<Pick<ScoreMove, 'index' | 'score' | 'change'>>(MOVES, [
      agentId,
      before,
      limit,
    ]);
  }
}
