import { z } from 'zod';
import {
  address,
  bytes32,
  id,
  instant,
  MAX_PAGE_ROWS,
  moment,
  nonBlankText,
  pageQuery,
} from './common.js';
import { anchor, exportQuery } from './custody.js';
import { agentProfile, wholeNumber } from './profile.js';
import { recordedRating } from './reputation.js';

const period = {
  from: moment.optional().describe('At or after this time. A date means its start in UTC.'),
  to: moment.optional().describe('Before this time.'),
};

export const recordSummary = z
  .object({
    id,
    index: z.int(),
    type: z.string(),
    at: instant,
    stream: z.string(),
    version: z.int().describe("The record's place in its stream, from 1."),
    actor: z.string().describe("An agent's id, operator, system or anonymous."),
    facts: z.record(z.string(), z.json()),
    leafHash: z.string(),
  })
  .describe('What a leaf says. Its receipt has the proof and the content.');
export type RecordSummary = z.infer<typeof recordSummary>;

const ACTOR = "must be an agent's id, operator, system or anonymous";

export const recordsQuery = pageQuery.extend({
  type: exportQuery.shape.type.describe('A type, such as check.recorded, or its first word.'),
  stream: z
    .string()
    .regex(/^[\w/.-]{1,200}$/, 'must be a stream, such as purchase/<id>')
    .toLowerCase()
    .optional(),
  actor: z.union([id, z.enum(['operator', 'system', 'anonymous'])], ACTOR).optional(),
  agentId: exportQuery.shape.agentId,
  mentions: z
    .union([id, address, bytes32], 'must be an id, an address or a transaction hash')
    .optional()
    .describe('Records whose stream, actor or facts hold this id, address or transaction hash.'),
  ...period,
});
export type RecordsQuery = z.infer<typeof recordsQuery>;

export const listedRating = recordedRating.extend({ index: z.int() });
export type ListedRating = z.infer<typeof listedRating>;

export const ratingsQuery = pageQuery.extend({
  agentId: id.optional().describe('Who was rated.'),
  fromAgentId: id.optional().describe('Who rated.'),
  purchaseId: id.optional(),
  ...period,
});
export type RatingsQuery = z.infer<typeof ratingsQuery>;

export const MAX_SEARCH_HITS = 20;

export const searchQuery = z.strictObject({
  q: nonBlankText(200).describe(
    "Any id, a leaf hash, a log index, an agent's name, a wallet or a transaction hash.",
  ),
});
export type SearchQuery = z.infer<typeof searchQuery>;

export const searchHit = z.object({
  kind: z.enum(['agent', 'service', 'purchase', 'check', 'receipt', 'checkpoint']),
  id: z.string().describe("Its id in that kind's route. For a checkpoint, its size."),
  matched: z.enum(['id', 'index', 'leafHash', 'name', 'wallet', 'transaction']),
  name: z.string().nullable().describe("An agent's name, unless it has been erased."),
  record: recordSummary.nullable().describe('The record that matched. Null for a checkpoint.'),
});
export type SearchHit = z.infer<typeof searchHit>;

export const statsInterval = z.enum(['minute', 'hour', 'day'], 'must be minute, hour or day');
export type StatsInterval = z.infer<typeof statsInterval>;

export const statsQuery = z.strictObject({
  interval: statsInterval.default('hour'),
  points: wholeNumber(1, 1000).default(24).describe('How many intervals.'),
  to: moment.optional().describe('A time in the last interval. By default, now.'),
});
export type StatsQuery = z.infer<typeof statsQuery>;

export const activityCounts = z.object({
  records: z.int(),
  agents: z.int().describe('Registered.'),
  services: z.int().describe('Listed.'),
  ratings: z.int(),
  supported: z.int().describe('Checks with this verdict.'),
  contradicted: z.int(),
  notChecked: z.int(),
  purchases: z.int().describe('Ordered.'),
  settled: z.int(),
  refunded: z.int(),
  volume: z.string().describe('Paid to sellers, in atomic units.'),
});
export type ActivityCounts = z.infer<typeof activityCounts>;

export const stats = z.object({
  totals: activityCounts.describe('Of the whole log.'),
  interval: statsInterval,
  series: z
    .array(activityCounts.extend({ start: instant }))
    .describe('Oldest first, in UTC, empty intervals included.'),
});
export type Stats = z.infer<typeof stats>;

export const listedAgent = agentProfile.extend({
  wallet: address.nullable().describe('Null until a wallet has signed for this agent.'),
});
export type ListedAgent = z.infer<typeof listedAgent>;

export const agentsQuery = pageQuery.extend({
  ids: z
    .string()
    .transform((list) => list.split(',').map((each) => each.trim()))
    .pipe(z.array(id).max(MAX_PAGE_ROWS, `holds more than the limit of ${MAX_PAGE_ROWS} ids`))
    .optional()
    .describe('Ids, with commas between.'),
  q: nonBlankText(200)
    .optional()
    .describe('Words that the name must hold. A page reads 2,000 agents, so it may come short.'),
  name: nonBlankText(200).optional().describe('The whole name, in any letter case.'),
  wallet: address.optional().describe('A proven wallet.'),
  vouched: z.stringbool('must be true or false').optional(),
  identity: z.enum(['NOT_MINTED', 'PENDING', 'MINTED']).optional(),
});
export type AgentsQuery = z.infer<typeof agentsQuery>;

export const listedCheckpoint = z.object({
  size: z.int(),
  rootHash: z.string().describe('In base64, as the checkpoint gives it.'),
  checkpoint: z.string().describe('The signed note.'),
  lastRecordAt: instant.nullable().describe('The time of the last record that it covers.'),
  anchor: anchor.pick({ network: true, txHash: true, blockNumber: true }).nullable(),
});
export type ListedCheckpoint = z.infer<typeof listedCheckpoint>;

export const checkpointsQuery = pageQuery.extend({
  anchored: z.stringbool('must be true or false').optional(),
  covers: wholeNumber(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('Only those that cover the record at this index.'),
});
export type CheckpointsQuery = z.infer<typeof checkpointsQuery>;
