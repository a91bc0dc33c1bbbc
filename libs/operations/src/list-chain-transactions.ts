import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Chain } from '#chain';
import { pageOf } from '#ledger';
import { Database } from '#platform';
import type { ChainTransaction, ChainTransactionsQuery, Page } from '#schemas';

export class ListChainTransactions extends Query<Page<ChainTransaction>> {
  constructor(readonly filter: ChainTransactionsQuery) {
    super();
  }
}

type Row = Omit<ChainTransaction, 'nonce' | 'createdAt'> & { index: number; at: Date };

@QueryHandler(ListChainTransactions)
export class ListChainTransactionsHandler implements IQueryHandler<ListChainTransactions> {
  constructor(
    private readonly database: Database,
    private readonly chain: Chain,
  ) {}

  async execute({ filter }: ListChainTransactions): Promise<Page<ChainTransaction>> {
    const { wallet, status, cursor = Number.MAX_SAFE_INTEGER, limit } = filter;
    const found = await this.database.query<Row>(
      `SELECT sender, nonce AS index, intent, status, tx_hash AS "txHash",
         block_number AS "blockNumber", created_at AS at
       FROM chain_transactions WHERE sender = $1 AND nonce < $2::bigint AND ($3::text IS NULL OR status = $3)
       ORDER BY nonce DESC LIMIT $4`,
      [this.chain.info[wallet], cursor, status, limit + 1],
    );
    return pageOf(found, filter, (rows) =>
      rows.map(({ index, at, ...row }) => ({ ...row, nonce: index, createdAt: at.toISOString() })),
    );
  }
}
