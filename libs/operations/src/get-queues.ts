import { Inject } from '@nestjs/common';
import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Chain } from '#chain';
import { Projections } from '#ledger';
import { CONFIG, Database, readWorkerReports, type Config, type WorkerReport } from '#platform';
import { MAX_PAGE_ROWS, retryRequest, type FailingWork, type QueueStatus } from '#schemas';

export class GetQueues extends Query<QueueStatus> {}

// The error itself could quote content.
const IN_THE_LOG = "It failed inside the server. The worker's log has the cause.";

@QueryHandler(GetQueues)
export class GetQueuesHandler implements IQueryHandler<GetQueues> {
  constructor(
    private readonly database: Database,
    private readonly projections: Projections,
    private readonly chain: Chain,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async execute(): Promise<QueueStatus> {
    const reports = await readWorkerReports(this.database);
    const views = await this.database.query<QueueStatus['views'][number]>(
      'SELECT name, size - position AS lag FROM projections, log_head WHERE name = ANY($1) ORDER BY name',
      [this.projections.names],
    );
    return {
      backend: this.config.redisUrl ? 'redis' : 'database',
      workers: reports.length,
      depth: reports.find(({ depth }) => depth)?.depth ?? null,
      owed: Object.entries(reports[0]?.owed ?? {})
        .sort()
        .map(([kind, count]) => ({ kind, count })),
      failing: await this.failing(reports),
      views,
    };
  }

  /** What the chain's own list says of some work is fuller than a worker's note, and replaces it. */
  private async failing(reports: WorkerReport[]): Promise<FailingWork[]> {
    const noted = reports
      .flatMap(({ failures }) => failures)
      .map((failure) => ({ ...failure, error: IN_THE_LOG, retryable: false }));
    const setbacks = (await this.chain.setbacks.list(MAX_PAGE_ROWS)).map((setback) => ({
      ...setback,
      since: setback.since.toISOString(),
      retryAt: setback.retryAt?.toISOString() ?? null,
      retryable: retryRequest.shape.kind.safeParse(setback.kind).success,
    }));
    const byWork = new Map(
      [...noted, ...setbacks].map((work) => [`${work.kind} ${work.subject}`, work]),
    );
    return [...byWork.values()]
      .sort((a, b) => a.since.localeCompare(b.since))
      .slice(0, MAX_PAGE_ROWS);
  }
}
