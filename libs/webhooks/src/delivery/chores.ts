import { Injectable } from '@nestjs/common';
import { takes } from '../domain/audience.js';
import { Pace } from '../pace.js';
import { Parties } from '../parties.js';
import { typesMatching } from '../record-types.js';
import { Books, enqueue, type Query, type Route } from './books.js';
import { scan } from './scan.js';

const ROWS_PER_STEP = 1000;
/** Roughly what one step through the log takes. */
const REPLAY_STEP_MS = 10;

/** Work on one endpoint over the log indexes from `position` to just before `until`. */
export interface Chore {
  /** The log index of the record that asked for it. */
  askedAt: number;
  kind: 'replay' | 'retry' | 'purge';
  webhookId: string;
  position: number;
  until: number;
}

/** It takes the place of any like it whose remainder it covers. */
export async function addChore(query: Query, chore: Chore): Promise<void> {
  const { askedAt, kind, webhookId, position, until } = chore;
  await query(
    `WITH covered AS (
       DELETE FROM webhook_chores WHERE kind = $2 AND webhook_id = $3 AND position >= $4 AND until <= $5
     )
     INSERT INTO webhook_chores (asked_at, kind, webhook_id, position, until) VALUES ($1, $2, $3, $4, $5)`,
    ...[askedAt, kind, webhookId, position, until],
  );
}

// A replay is fed to its endpoint as that drains, so it cannot bury new records or fill the table.
const NEXT = {
  name: 'next chore',
  text: `
    SELECT asked_at AS "askedAt", kind, webhook_id AS "webhookId", position, until,
      agent_id AS "agentId", types
    FROM webhook_chores chore LEFT JOIN webhook_routes route ON route.id = webhook_id
    WHERE kind = 'purge' OR paused_from IS NULL AND (
      SELECT idx FROM webhook_deliveries WHERE webhook_id = chore.webhook_id AND due_at <= now()
      ORDER BY due_at OFFSET ${ROWS_PER_STEP} LIMIT 1
    ) IS NULL
    ORDER BY served_at LIMIT 1`,
};

/** Makes one step's changes, and gives the position that it reached. */
type Change = (query: Query) => Promise<number>;

@Injectable()
export class Chores {
  constructor(
    private readonly books: Books,
    private readonly parties: Parties,
    private readonly pace: Pace,
  ) {}

  /** Takes one step of the chore that has waited longest. False if none can be taken. */
  async step(): Promise<boolean> {
    const [chore] = await this.books.read<Chore & Omit<Route, 'id'>>(NEXT);
    if (!chore) return false;
    const { askedAt, kind, position, until } = chore;
    const change = await this[kind](chore);
    const it = 'asked_at = $1 AND kind = $2 AND position = $3';
    await this.books.change(async (query) => {
      const itself = [askedAt, kind, position];
      if ((await query(`SELECT FROM webhook_chores WHERE ${it}`, ...itself)).length === 0) return;
      const reached = await change(query);
      await (reached >= until
        ? query(`DELETE FROM webhook_chores WHERE ${it}`, ...itself)
        : query(
            `UPDATE webhook_chores SET position = $4, served_at = now() WHERE ${it}`,
            ...[...itself, reached],
          ));
    });
    return true;
  }

  private async replay(chore: Chore & Omit<Route, 'id'>): Promise<Change> {
    const { webhookId, agentId, types, position: start, until } = chore;
    await this.pace.turn(REPLAY_STEP_MS);
    const { entries, end } = await scan(this.books.read, {
      start,
      until,
      agentId,
      types: types && typesMatching([...types, 'webhook.tested']),
    });
    const told = agentId ? ((await this.parties.group(entries)).get(agentId) ?? []) : entries;
    const deliveries = told
      .filter((entry) => takes({ id: webhookId, types }, entry))
      .map(({ index }) => ({ webhookId, index }));
    return (query) => enqueue(query, deliveries).then(() => end);
  }

  private retry({ webhookId, position, until }: Chore): Change {
    return async (query) => {
      const rows = await query<{ index: number; attempts: number }>(
        `SELECT idx AS index, attempts FROM webhook_deliveries
         WHERE webhook_id = $1 AND idx >= $2 AND idx < $3 ORDER BY idx LIMIT ${ROWS_PER_STEP}`,
        ...[webhookId, position, until],
      );
      const failed = rows.filter(({ attempts }) => attempts > 0);
      await enqueue(
        query,
        failed.map(({ index }) => ({ webhookId, index })),
      );
      return (rows[ROWS_PER_STEP - 1]?.index ?? until) + 1;
    };
  }

  private purge({ webhookId, position, until }: Chore): Change {
    return async (query) => {
      let deleted = 0;
      for (const table of ['webhook_deliveries', 'webhook_attempts']) {
        const some = `SELECT ctid FROM ${table} WHERE webhook_id = $1 LIMIT ${5 * ROWS_PER_STEP}`;
        const sql = `DELETE FROM ${table} WHERE ctid = ANY(ARRAY(${some})) RETURNING 1`;
        deleted += (await query(sql, webhookId)).length;
      }
      return deleted > 0 ? position : until;
    };
  }
}
