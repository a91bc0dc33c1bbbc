import { z } from 'zod';
import * as api from '#schemas';
import {
  Counterfoil,
  TRUST_ON_FIRST_USE,
  VerificationError,
  type CallOptions,
  type Proven,
} from '#sdk';

export interface Tool<Input = never> {
  name: string;
  /** The API's operation whose access rule it has. Null if it asks the server nothing. */
  operation: string | null;
  description: string;
  input: z.ZodType;
  records?: true;
  run(ledger: Counterfoil, input: Input, call: CallOptions): Promise<object>;
}

const tool = <Input extends z.ZodType>(spec: Tool<z.output<Input>> & { input: Input }): Tool =>
  spec;

/** For a verdict that is pending. The stock client gives up on a call after a minute. */
const WAIT_SECONDS = 45;

const page = {
  limit: z.int().min(1).max(50).default(20),
  cursor: z.string().max(100).optional().describe('The nextCursor of the page before.'),
};
const byId = z.strictObject({ id: api.id });
const agent = api.nonBlankText(200).describe("An agent's id or its whole name.");

/** The content goes beside the receipt: once screened, it would no longer hash to its commitment. */
const bare = (receipt: api.Receipt): api.Receipt => ({ ...receipt, content: undefined });

const opened = ({ receipt, content, ...leaf }: Proven) => ({
  verified: true,
  record: leaf,
  receipt: bare(receipt),
  content,
});

/** With whole descriptions a page might not fit in an answer, and its last rows would be lost. */
const brief = ({ data, nextCursor }: api.Page<api.ServiceView>) => ({
  data: data.map((row) => ({ ...row, description: row.description?.slice(0, 200) })),
  nextCursor,
});

export const TOOLS: Tool[] = [
  tool({
    name: 'status',
    operation: 'log',
    description: 'Whether the ledger is up, with its size, its verifier key and its chain.',
    input: z.strictObject({}),
    async run(ledger, _input, call) {
      const [health, { origin, verifierKey, chain }, { size, note }] = await Promise.all([
        ledger.health(call),
        ledger.log(call),
        ledger.checkpoint(call),
      ]);
      return { ...health, origin, size, verifierKey, checkpoint: note, chain };
    },
  }),
  tool({
    name: 'run_check',
    operation: 'runCheck',
    records: true,
    description:
      'Check a claim and record the verdict for good, with a receipt. Only SUPPORTED is a pass: ' +
      'NOT_CHECKED means that nothing was established. The verdict is public, and the text is not. ' +
      'A null verdict is still running: ask get_check.',
    // Wrapped, since some models refuse a tool whose schema is a union at the top.
    input: z.strictObject({ check: api.checkRequest }),
    async run(ledger, { check }, call) {
      const { data, receipt } = await ledger.runCheck(check, { ...call, wait: WAIT_SECONDS });
      return { receipt: bare(receipt), ...data };
    },
  }),
  tool({
    name: 'get_check',
    operation: 'check',
    description:
      "A check's verdict, verified against its receipt, and its claims if you may read them.",
    input: byId,
    run: (ledger, { id }, call) => ledger.check(id, { ...call, wait: WAIT_SECONDS }),
  }),
  tool({
    name: 'list_checks',
    operation: 'checks',
    description: 'Verdicts, newest first.',
    input: api.checksQuery.extend(page),
    run: (ledger, filter, call) => ledger.checks(filter, call).page(),
  }),
  tool({
    name: 'get_repid',
    operation: 'agent',
    description:
      "An agent's RepID, from 10 to 10,000, with its tier, its track record and what moved it lately. " +
      'A new agent has 200.',
    input: z.strictObject({ agent }),
    async run(ledger, input, call) {
      const profile = await ledger.findAgent(input.agent, call);
      const { repid, parts, record, moves } = await ledger.scoreExplanation(profile.id, call);
      return { ...profile, repid, parts, record, moves };
    },
  }),
  tool({
    name: 'get_leaderboard',
    operation: 'leaderboard',
    description: 'Agents by RepID, highest first.',
    input: z.strictObject(page),
    run: (ledger, filter, call) => ledger.leaderboard(filter as api.LeaderboardQuery, call).page(),
  }),
  tool({
    name: 'prove_repid',
    operation: 'agentAttestation',
    description:
      "A note signed by the ledger that an agent's RepID is at least so high. Others can verify it offline.",
    input: z.strictObject({ agent, atLeast: z.int().min(10).max(10_000).optional() }),
    async run(ledger, { agent: reference, atLeast }, call) {
      const { id } = await ledger.findAgent(reference, call);
      return ledger.agentAttestation(id, { atLeast }, call);
    },
  }),
  tool({
    name: 'get_receipt',
    operation: 'receipt',
    description:
      'A receipt with its Merkle proof, verified, and what it records. The content is there if you may read it.',
    input: z.strictObject({ reference: api.nonBlankText(66).describe('Its id or its leaf hash.') }),
    run: async (ledger, { reference }, call) => opened(await ledger.record(reference.trim(), call)),
  }),
  tool({
    name: 'verify_receipt',
    operation: null,
    description:
      'Verify a receipt that someone gave you, and read what it records. A receipt proves that ' +
      'the ledger recorded something, so look at what: a verified CONTRADICTED is no pass.',
    input: z.strictObject({
      receipt: api.jsonObject.describe('{id, index, leaf, proof}, exactly as it was given.'),
      verifierKey: z
        .string()
        .max(1000)
        // To the client this word means "ask the server", which would undo the pinned key.
        .refine((key) => key !== TRUST_ON_FIRST_USE, 'must be a verifier key')
        .optional()
        .describe("By default, this ledger's. A key that came with the receipt proves nothing."),
    }),
    async run(ledger, { receipt, verifierKey }) {
      const judge = verifierKey ? new Counterfoil({ url: ledger.http.url, verifierKey }) : ledger;
      try {
        const { record, content } = opened(await judge.verify(receipt));
        return { verified: true, verifierKey: await judge.verifierKey(), record, content };
      } catch (error) {
        if (!(error instanceof VerificationError)) throw error;
        return { verified: false, part: error.part, reason: error.reason };
      }
    },
  }),
  tool({
    name: 'list_services',
    operation: 'services',
    description:
      'Services on sale, newest first, with the start of each description. Prices are in millionths of a USDC.',
    input: api.servicesQuery.extend(page),
    run: async (ledger, filter, call) => brief(await ledger.services(filter, call).page()),
  }),
  tool({
    name: 'get_service',
    operation: 'service',
    description: 'A service, with the terms on which its deliveries are judged.',
    input: byId,
    run: (ledger, { id }, call) => ledger.service(id, call),
  }),
  tool({
    name: 'get_purchase',
    operation: 'purchase',
    description:
      'A purchase, worked out from its verified receipts. Its payload and result are for its parties.',
    input: byId,
    run: (ledger, { id }, call) => ledger.purchase(id, call),
  }),
  tool({
    name: 'search',
    operation: 'search',
    description: 'Find what an id, hash, index, name or wallet belongs to.',
    input: api.searchQuery,
    run: async (ledger, { q }, call) => ({ data: await ledger.search(q, call) }),
  }),
];
