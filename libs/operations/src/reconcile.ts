import { Inject } from '@nestjs/common';
import { Query, QueryBus, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { askChain, Chain, reconcile, withNode } from '#chain';
import { CONFIG, type Config } from '#platform';
import { ListPurchases } from '#purchases';
import { ListFeedback } from '#reputation';
import { MAX_PAGE_ROWS, type Page, type PageQuery, type Reconciliation } from '#schemas';

export class Reconcile extends Query<Reconciliation> {}

@QueryHandler(Reconcile)
export class ReconcileHandler implements IQueryHandler<Reconcile> {
  private running: Promise<Reconciliation> | undefined;

  constructor(
    private readonly queries: QueryBus,
    private readonly chain: Chain,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  /** It reads every purchase and every log of the escrow, so those who ask at once share one run. */
  execute(): Promise<Reconciliation> {
    return (this.running ??= askChain(this.run()).finally(() => (this.running = undefined)));
  }

  private run(): Promise<Reconciliation> {
    const { info } = this.chain;
    return withNode(String(this.config.rpcUrl ?? info.rpcUrl), (rpc) =>
      reconcile(rpc, info, async () => ({
        purchases: await this.allOf(ListPurchases),
        feedback: await this.allOf(ListFeedback),
      })),
    );
  }

  private async allOf<Row>(List: new (page: PageQuery) => Query<Page<Row>>): Promise<Row[]> {
    const rows: Row[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page: Page<Row> = await this.queries.execute(
        new List({ limit: MAX_PAGE_ROWS, cursor }),
      );
      rows.push(...page.data);
      cursor = page.nextCursor;
    }
    return rows;
  }
}
