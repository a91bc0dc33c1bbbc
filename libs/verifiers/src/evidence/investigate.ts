import {
  calibration,
  challengeRuling,
  laneName,
  laneRuling,
  structure,
  subClaimRulings,
  type Asked,
  type EvidenceCheck,
  type EvidenceTranscript,
  type LaneName,
  type LaneTranscript,
  type Passage,
} from '#schemas';
import type { ModelAccess, Remember } from '../models/access.js';
import type { Judge } from '../models/judge.js';
import { missingFor } from '../models/missing.js';
import { outgoing, union } from '../models/outgoing.js';
import { isForModels } from '../models/without-models.js';
import { intakeOf } from './intake.js';
import { lanes } from './lanes/index.js';
import { ProviderError, type Inquiry } from './lanes/lane.js';
import { failuresOf } from './method.js';
import { prepare } from './passages.js';
import * as prompts from './prompts.js';
import { pooled, quotesOf } from './quotes.js';

/** The claim as it was asked, which is what every judge is given. */
type Matter = { claim: string; context?: string };

const forget: Remember = (_step, run) => run();
const statusOf = ({ failure }: Asked<unknown>) => (failure ? 'failed' : 'done');

function statusOfLane(lane: LaneTranscript) {
  if (failuresOf(lane).length > 0) return 'failed';
  return lane.passages.length > 0 ? 'done' : 'empty';
}

// The site and no more, since a path or a query can hold anything.
const numbered = (passages: Passage[]) =>
  passages.map(({ title, date, url, text }, at) => {
    return { passage: at + 1, site: URL.parse(url ?? '')?.hostname, title, date, text };
  });

/** A stance that its own probability belies is no ruling. */
const coherentRuling = laneRuling.refine(
  ({ stance, p }) => (stance !== 'support' || p >= 0.5) && (stance !== 'refute' || p <= 0.5),
);

async function fetchFor(
  lane: LaneName,
  inquiry: Inquiry,
  access: ModelAccess,
): Promise<LaneTranscript> {
  const settled = await Promise.allSettled(lanes[lane].fetch(inquiry, access));
  const failures = settled.flatMap((each) => {
    if (each.status === 'fulfilled') return [];
    if (each.reason instanceof ProviderError) return each.reason.failure;
    throw each.reason;
  });
  const fetched = settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  return { lane, failures, ...prepare(fetched, inquiry.claim) };
}

async function tryLane(
  found: LaneTranscript,
  matter: Matter,
  judge: Judge,
): Promise<LaneTranscript> {
  // What is left when one search fails may be just the half that agrees.
  if (found.failures.length > 0 || found.passages.length === 0) return found;
  const file = { ...matter, passages: numbered(found.passages) };
  const ruling = await judge.ask(coherentRuling, prompts.RULE, { ...file, notes: found.notes });
  const ruled = { ...found, ruling };
  if (ruling.reply?.stance === 'insufficient' || quotesOf(ruled).length === 0) return ruled;
  const attack = { ...file, ruling: ruling.reply };
  return { ...ruled, challenge: await judge.ask(challengeRuling, prompts.CHALLENGE, attack) };
}

/** The last two questions, which need every lane and not each other. */
async function review(
  { matter, subClaims, tried }: { matter: Matter; subClaims: string[]; tried: LaneTranscript[] },
  judge: Judge,
  remember: Remember,
): Promise<Pick<EvidenceTranscript, 'subClaims' | 'calibration'>> {
  const rulings = tried
    .filter(({ challenge }) => challenge?.reply)
    .map((lane) => ({
      lane: lane.lane,
      ...lane.ruling?.reply,
      quotes: quotesOf(lane).map(({ passage, quote }) => ({
        ...numbered([passage])[0],
        text: quote,
      })),
      challenge: lane.challenge?.reply,
    }));
  if (rulings.length === 0) return {};
  const oneEach = subClaimRulings.refine(({ ratings }) => ratings.length === subClaims.length);
  const rate = () =>
    judge.ask(oneEach, prompts.RATE_SUB_CLAIMS, {
      ...matter,
      subClaims,
      passages: numbered(pooled(tried)),
    });
  const calibrate = () => judge.ask(calibration, prompts.CALIBRATE, { ...matter, rulings });
  const [rated, calibrated] = await Promise.all([
    subClaims.length > 0 ? remember('sub-claims', rate, statusOf) : undefined,
    remember('calibration', calibrate, statusOf),
  ]);
  return { subClaims: rated, calibration: calibrated };
}

export async function investigate(
  input: EvidenceCheck,
  access: ModelAccess,
): Promise<EvidenceTranscript | undefined> {
  if (!(await isForModels(input.text))) return undefined;
  const { settings, remember = forget } = access;
  const { exchange, context } = outgoing(input);
  const missing = missingFor(input, settings);
  if (missing || exchange.instructs) return { method: 'evidence', ...exchange, missing, lanes: [] };

  await access.admit?.();
  const judge = (await import('../models/judge.js')).judgeOf(access);
  const matter = { claim: exchange.sent, context };
  const read = () => judge.ask(structure, prompts.STRUCTURE, matter);
  const structured = await remember('structure', read, statusOf);
  const begun = {
    method: 'evidence' as const,
    ...exchange,
    scoring: 2 as const,
    judge: judge.name,
    structure: structured,
  };
  // Without its type, a prediction could be given a verdict.
  if (!structured.reply) return { ...begun, lanes: [] };

  const inquiry = intakeOf(exchange.sent, structured.reply);
  const { sources = ['web'], deep = false } = input;
  const routed = laneName.options.filter(
    (name) => sources.includes(lanes[name].source) && lanes[name].fires({ ...inquiry, deep }),
  );
  const tried = await Promise.all(
    routed.map(async (lane) => {
      const missing = lanes[lane].missing?.(settings);
      if (missing) return { lane, missing, failures: [], ...prepare([], '') };
      const run = async () => tryLane(await fetchFor(lane, inquiry, access), matter, judge);
      return remember(lane, run, statusOfLane);
    }),
  );
  return {
    ...begun,
    scrubbed: union(exchange.scrubbed, ...tried.map(({ scrubbed }) => scrubbed)),
    lanes: tried,
    ...(await review({ matter, subClaims: inquiry.subClaims, tried }, judge, remember)),
  };
}
