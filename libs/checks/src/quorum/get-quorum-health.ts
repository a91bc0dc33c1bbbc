import { Inject } from '@nestjs/common';
import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Projections } from '#ledger';
import { CONFIG, Database, type Config } from '#platform';
import type { QuorumHealth } from '#schemas';
import { missingFor } from '#verifiers';
import { verdictsView } from '../verdicts.view.js';
import { TALLY } from './votes.view.js';

const WINDOW_HOURS = 24;
const UNASKED = { asked: 0, answered: 0, meanLatencyMs: null, lastFault: null };

export class GetQuorumHealth extends Query<QuorumHealth> {}

@QueryHandler(GetQuorumHealth)
export class GetQuorumHealthHandler implements IQueryHandler<GetQuorumHealth> {
  constructor(
    private readonly projections: Projections,
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async execute(): Promise<QuorumHealth> {
    await this.projections.catchUp(verdictsView);
    const rows = await this.database.query<QuorumHealth['voters'][number]>(
      `SELECT voter, family, ${TALLY}, (array_agg(last_fault ORDER BY hour DESC))[1] AS "lastFault"
       FROM quorum_votes WHERE hour > now() - make_interval(hours => $1) GROUP BY voter, family`,
      [WINDOW_HOURS],
    );
    const { models } = this.config;
    const voters = models.map(
      ({ id: voter, family }) =>
        rows.find((row) => row.voter === voter && row.family === family) ?? {
          voter,
          family,
          ...UNASKED,
        },
    );
    const sound = models.filter((_, at) => !voters[at]?.lastFault);
    return {
      windowHours: WINDOW_HOURS,
      basis: voters.some(({ asked }) => asked > 0) ? 'measured' : 'configured',
      configured: voters.length,
      answering: voters.filter(({ answered }) => answered > 0).length,
      families: [...new Set(voters.map(({ family }) => family))],
      canDecide: !missingFor({ method: 'quorum' }, { ...this.config, models: sound }),
      voters,
    };
  }
}
