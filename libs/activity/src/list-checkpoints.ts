import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { Hex } from 'viem';
import { Chain } from '#chain';
import { LogStore, pageOf } from '#ledger';
import { Database } from '#platform';
import { parseCheckpoint } from '#proof';
import type { CheckpointsQuery, ListedCheckpoint, Page } from '#schemas';

/** The latest checkpoint, then each that was anchored. The others are in the receipts that they came with. */
export class ListCheckpoints extends Query<Page<ListedCheckpoint>> {
  constructor(readonly filter: CheckpointsQuery) {
    super();
  }
}

type Row = { index: number; checkpoint: string } & (
  { txHash: Hex; blockNumber: number } | { txHash: null; blockNumber: null }
);

const CHECKPOINTS = {
  name: 'checkpoints',
  text: `
    SELECT size AS index, checkpoint, NULL AS "txHash", NULL AS "blockNumber" FROM log_head
    WHERE $4::boolean IS NOT TRUE AND size < $1 AND size > $2
      AND NOT EXISTS (SELECT FROM anchors WHERE size = log_head.size AND tx_hash IS NOT NULL)
    UNION ALL (
      SELECT size, checkpoint, tx_hash, block_number FROM anchors
      WHERE $4 IS NOT FALSE AND size < $1 AND size > $2 AND tx_hash IS NOT NULL ORDER BY size DESC LIMIT $3
    ) ORDER BY index DESC`,
};

@QueryHandler(ListCheckpoints)
export class ListCheckpointsHandler implements IQueryHandler<ListCheckpoints> {
  constructor(
    private readonly database: Database,
    private readonly store: LogStore,
    private readonly chain: Chain,
  ) {}

  async execute({ filter }: ListCheckpoints): Promise<Page<ListedCheckpoint>> {
    const { cursor = Number.MAX_SAFE_INTEGER, covers = -1, limit, anchored } = filter;
    const found = await this.database.query<Row>(CHECKPOINTS, [
      cursor,
      covers,
      limit + 1,
      anchored,
    ]);
    const { network } = this.chain.info;
    return pageOf(found, filter, async (rows) => {
      const lasts = await this.store.at(rows.map(({ index }) => index - 1));
      const times = new Map(lasts.map(({ index, at }) => [index + 1, at]));
      return rows.map(({ index: size, checkpoint, txHash, blockNumber }) => ({
        size,
        rootHash: Buffer.from(parseCheckpoint(checkpoint).root).toString('base64'),
        checkpoint,
        lastRecordAt: times.get(size) ?? null,
        anchor: txHash && { network, txHash, blockNumber },
      }));
    });
  }
}
