import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Controller, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import { Endpoint, excerpt, Problem, type ApiRequest } from '#platform';
import { formatEntryBundle, parseTilePath, subtreesOfTile, type Tile } from '#proof';
import {
  consistencyProof,
  consistencyQuery,
  readAnswer,
  receipt,
  type ConsistencyProof,
  type ConsistencyQuery,
  type Receipt,
} from '#schemas';
import { ProveConsistency } from '../consistency.js';
import { LogStore } from '../log-store.js';
import { GetReceipt } from '../receipts.js';
import { readerOf } from '../subtree-hashes.js';

const TEXT = 'text/plain; charset=utf-8';
const BYTES = 'application/octet-stream';
/** Named in Accept-Encoding, and not with a weight of 0. */
const TAKES_GZIP = /\bgzip\b(?!\s*;\s*q=0[.0]*\s*(,|$))/i;

const compress = promisify(gzip);

/** What a stranger needs in order to check the log: receipts, the checkpoint and the tiles. */
@Controller()
export class TlogController {
  constructor(
    private readonly queries: QueryBus,
    private readonly store: LogStore,
  ) {}

  @Endpoint({
    name: 'receipt',
    route: 'GET /v1/receipts/:id',
    summary: 'Look up a receipt by its id or its leaf hash',
    access: 'public',
    answer: readAnswer(receipt),
  })
  async receipt(@Req() { caller, params }: ApiRequest): Promise<{ data: Receipt }> {
    return { data: await this.queries.execute(new GetReceipt(caller, params.id)) };
  }

  @Endpoint({
    name: 'consistencyProof',
    route: 'GET /v1/log/consistency',
    summary: 'Prove that the log at one size extends the log at an earlier size',
    access: 'public',
    query: consistencyQuery,
    answer: readAnswer(consistencyProof),
  })
  async consistency(
    @Req() { query }: ApiRequest<undefined, ConsistencyQuery>,
  ): Promise<{ data: ConsistencyProof }> {
    return { data: await this.queries.execute(new ProveConsistency(query)) };
  }

  @Endpoint({
    name: 'checkpoint',
    route: 'GET /log/checkpoint',
    summary: 'The latest signed checkpoint',
    access: 'public',
    answer: TEXT,
  })
  async checkpoint(@Res() reply: FastifyReply): Promise<void> {
    const { checkpoint } = await this.store.head();
    await reply.type(TEXT).header('cache-control', 'no-cache').send(checkpoint);
  }

  @Endpoint({
    name: 'tile',
    route: 'GET /log/tile/*',
    summary: 'A tile of hashes or a bundle of leaves, by C2SP tlog-tiles',
    access: 'public',
    // An audit reads thousands, and each is a small, fixed file.
    unlimited: true,
    answer: BYTES,
  })
  async tile(@Req() { params, headers }: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const tile = parseTilePath(params['*']);
    const bytes = tile && (await this.read(tile));
    if (!bytes)
      throw new Problem(
        404,
        'tile_not_found',
        `The log has no tile ${excerpt(params['*'])} at its present size.`,
      );
    void reply.type(BYTES).header('cache-control', 'max-age=31536000, immutable');
    // Hashes do not compress.
    const isBundle = tile.level === 'entries';
    if (isBundle) void reply.header('vary', 'accept-encoding');
    if (isBundle && TAKES_GZIP.test(headers['accept-encoding'] ?? ''))
      await reply.header('content-encoding', 'gzip').send(await compress(bytes, { level: 1 }));
    else await reply.send(bytes);
  }

  private async read(tile: Tile): Promise<Uint8Array | null> {
    const subtrees = subtreesOfTile(tile);
    const end = Number(subtrees.at(-1)?.lastLeaf) + 1;
    if (end > (await this.store.head()).size) return null;
    if (tile.level !== 'entries')
      return Buffer.concat(subtrees.map(readerOf(await this.store.hashes(subtrees))));
    const leaves = await this.store.leaves(end - tile.width, end);
    return formatEntryBundle(leaves.map((leaf) => Buffer.from(leaf)));
  }
}
