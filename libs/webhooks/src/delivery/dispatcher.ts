import { Injectable } from '@nestjs/common';
import { takes } from '../domain/audience.js';
import { Parties } from '../parties.js';
import { Books, enqueue, type Delivery, type Route } from './books.js';
import { steer, STEERING_TYPES, type Steering } from './routing.js';
import { ENTRIES_PER_STEP, scan } from './scan.js';

/** Keeps a step short when many endpoints take the same records. */
const DELIVERIES_PER_STEP = 5000;

const STANDING = {
  name: 'dispatch standing',
  text: `SELECT size, coalesce((SELECT position FROM webhook_cursor), 0) AS position,
    EXISTS (SELECT FROM webhook_routes WHERE paused_from IS NULL) AS "hasRoutes" FROM log_head`,
};
const ROUTES = {
  name: 'routes of agents',
  text: `SELECT id, agent_id AS "agentId", types FROM webhook_routes
    WHERE paused_from IS NULL AND (agent_id IS NULL OR agent_id = ANY($1))`,
};
const MOVE_CURSOR = {
  name: 'move dispatch cursor',
  text: `INSERT INTO webhook_cursor (position) VALUES ($2) ON CONFLICT (only_row)
    DO UPDATE SET position = $2 WHERE webhook_cursor.position = $1 RETURNING position`,
};

export interface Step {
  hasRoutes: boolean;
  isBehind: boolean;
  /** Something may now be due. */
  hasNews: boolean;
}

/** Reads the log once for all endpoints, and notes which records each is owed. */
@Injectable()
export class Dispatcher {
  constructor(
    private readonly books: Books,
    private readonly parties: Parties,
  ) {}

  async step(): Promise<Step> {
    const [standing] = await this.books.read<{
      size: number;
      position: number;
      hasRoutes: boolean;
    }>(STANDING);
    const { size = 0, position: start = 0, hasRoutes = false } = standing ?? {};
    if (start >= size) return { hasRoutes, isBehind: false, hasNews: false };

    // Routes must hold still for a step, so it ends at the first record that changes one.
    const until = hasRoutes ? Math.min(size, start + ENTRIES_PER_STEP) : size;
    const found = await scan(this.books.read, { start, until, types: STEERING_TYPES, limit: 1 });
    const [steering] = found.entries as Steering[];
    const { deliveries, end } = hasRoutes
      ? await this.match(start, found.end)
      : { deliveries: [], end: found.end };

    await this.books.change(async (query) => {
      // If another worker has taken this step, what was read may be out of date.
      if ((await query(MOVE_CURSOR, start, end)).length === 0) return;
      await enqueue(query, deliveries);
      if (steering && steering.index < end) await steer(query, steering);
    });
    const hasNews = deliveries.length > 0 || steering !== undefined;
    return { hasRoutes, isBehind: end < size, hasNews };
  }

  /** It ends short of `until` if there are too many deliveries for one step. */
  private async match(
    start: number,
    until: number,
  ): Promise<{ deliveries: Delivery[]; end: number }> {
    const { entries, end } = await scan(this.books.read, { start, until, types: null });
    const concerning = await this.parties.group(entries);
    const routes = await this.books.read<Route>(ROUTES, [...concerning.keys()]);
    const deliveries = routes
      .flatMap((route) =>
        (route.agentId ? (concerning.get(route.agentId) ?? []) : entries)
          .filter((entry) => takes(route, entry))
          .map(({ index }) => ({ webhookId: route.id, index })),
      )
      .sort((a, b) => a.index - b.index);
    const last = deliveries[DELIVERIES_PER_STEP];
    if (!last) return { deliveries, end };
    return {
      deliveries: deliveries.filter(({ index }) => index <= last.index),
      end: last.index + 1,
    };
  }
}
