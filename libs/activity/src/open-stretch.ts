import assert from 'node:assert';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { LogStore, Projections } from '#ledger';
import { Database } from '#platform';
import { activityView, extend } from './activity.view.js';
import { Stretch, STRETCH_RECORDS } from './domain/stretch.js';

/** The index at which the view's tables end. */
export const SEALED = `(SELECT coalesce(max(first) + ${STRETCH_RECORDS}, 0) FROM stretches)`;

const EXTENT = { name: 'activity extent', text: `SELECT size, ${SEALED} AS sealed FROM log_head` };

/** The records that are not in the view's tables yet. They are read only when someone asks. */
@Injectable()
export class OpenStretch {
  private kept = new Stretch(0);
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly projections: Projections,
  ) {
    projections.add(activityView);
  }

  /** It starts where the tables ended, and covers all that was committed before the call. */
  read(): Promise<Stretch> {
    return this.inTurn(async () => {
      let { size, sealed } = await this.extent();
      if (size - sealed >= STRETCH_RECORDS) {
        await this.projections.catchUp(activityView);
        ({ size, sealed } = await this.extent());
      }
      if (this.kept.first !== sealed || this.kept.end > size) this.kept = new Stretch(sealed);
      await extend(this.kept, size, this.store);
      return this.kept;
    });
  }

  private async extent() {
    const [extent] = await this.database.query<{ size: number; sealed: number }>(EXTENT);
    assert(extent, 'the log has a head');
    return extent;
  }
}
