import type {
  EvidenceCheck,
  EvidenceTranscript,
  LaneFindings,
  LaneTranscript,
  ProviderFailure,
  QuotedEvidence,
  Structure,
  Usage,
} from '#schemas';
import type { Findings, Method } from '../method.js';
import {
  ADDRESSES_MODEL,
  describeFailures,
  findingsOn,
  notConfigured,
  outage,
} from '../models/outcomes.js';
import { withoutModels } from '../models/without-models.js';
import { intakeOf } from './intake.js';
import { pooled, quotesOf, verified, type Quoted } from './quotes.js';
import { readoutOf } from './readout.js';
import { scoreOf, type Ruling } from './score.js';
import { numberSources } from './sources.js';

export const failuresOf = ({ failures, ruling, challenge }: LaneTranscript): ProviderFailure[] => [
  ...failures,
  ...[ruling, challenge].flatMap((asked) => asked?.failure ?? []),
];

function statusOf(
  lane: LaneTranscript,
  quotes: number,
  isUsed: boolean,
): [LaneFindings['status'], string] {
  const [failures, ruling] = [failuresOf(lane), lane.ruling?.reply];
  if (lane.missing) return ['not_configured', `Set ${lane.missing}.`];
  if (failures.length > 0) return ['failed', describeFailures(failures)];
  if (!ruling) {
    const screened = ` ${lane.screened} left out for addressing instructions to a model.`;
    return ['empty', `No passages.${lane.screened > 0 ? screened : ''}`];
  }
  if (quotes === 0 && ruling.stance !== 'insufficient')
    return ['unquoted', 'The judge gave no quote that is in the passage that it cites.'];
  return [isUsed ? 'used' : 'inconclusive', ruling.reason];
}

function usageOf({ structure, lanes, subClaims, calibration }: EvidenceTranscript): Usage {
  const calls = [
    structure,
    subClaims,
    calibration,
    ...lanes.flatMap((lane) => [lane.ruling, lane.challenge]),
  ];
  const total = (key: keyof Usage) => calls.reduce((sum, call) => sum + (call?.usage[key] ?? 0), 0);
  return {
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    costMicros: lanes.reduce((sum, lane) => sum + lane.costMicros, total('costMicros')),
  };
}

/** A rating stands only on a quote that is found. */
function rateSubClaims(texts: string[], { subClaims, lanes }: EvidenceTranscript) {
  const passages = pooled(lanes);
  return texts.map((text, at) => {
    const { rating = 'unsupported', evidence } = subClaims?.reply?.ratings[at] ?? {};
    const [quoted] = evidence && rating !== 'unsupported' ? verified(evidence, passages) : [];
    return { text, rating: quoted ? rating : ('unsupported' as const), quoted };
  });
}

function assess(text: string, transcript: EvidenceTranscript, structure: Structure): Findings {
  const { type: claimType, settleable, subClaims: parts } = intakeOf(transcript.sent, structure);
  const lanes = transcript.lanes.map((lane) => ({ lane, quotes: quotesOf(lane) }));
  const subClaims = rateSubClaims(parts, transcript);
  const numbers = numberSources([
    ...lanes.flatMap(({ quotes }) => quotes),
    ...subClaims.flatMap(({ quoted }) => quoted ?? []),
  ]);
  const shown = (quoted: Quoted): QuotedEvidence => {
    const { title, url } = quoted.passage;
    return { quote: quoted.quote, title, url, source: numbers.get(quoted) ?? 0 };
  };

  const rulings = lanes.flatMap(({ lane, quotes }): Ruling | [] => {
    const [ruling, challenge] = [lane.ruling?.reply, lane.challenge?.reply];
    if (!ruling || !challenge) return [];
    const sources = quotes.map((quoted) => shown(quoted).source);
    return { ...ruling, lane: lane.lane, broken: challenge.broken, sources };
  });
  const failures = [
    ...transcript.lanes.flatMap(failuresOf),
    ...[transcript.subClaims, transcript.calibration].flatMap((asked) => asked?.failure ?? []),
  ];
  const { verdict, strengths, ...score } = scoreOf({
    rulings,
    lanesStarted: transcript.lanes.filter(({ missing }) => !missing).length,
    subClaims: subClaims.map(({ rating }) => rating),
    settleable,
    ceiling: transcript.calibration?.reply?.confidence ?? 0,
    incomplete: failures.length > 0,
    firstRules: !transcript.scoring,
  });

  const truth = {
    ...score,
    claimType,
    lanes: lanes.map(({ lane, quotes }): LaneFindings => {
      const [ruling, strength] = [lane.ruling?.reply, strengths.get(lane.lane)];
      const [status, detail] = statusOf(lane, quotes.length, strength !== undefined);
      return {
        lane: lane.lane,
        status,
        detail,
        ...(status === 'used' && {
          stance: ruling?.stance,
          p: ruling?.p,
          strength,
          challenge: lane.challenge?.reply,
        }),
        quotes: quotes.map(shown),
        discardedQuotes: (ruling?.quotes.length ?? 0) - quotes.length,
      };
    }),
    subClaims: subClaims.map(({ quoted, ...rated }) => ({
      ...rated,
      quote: quoted && shown(quoted),
    })),
    usage: usageOf(transcript),
  };
  const readout = readoutOf(truth, settleable);
  const isWeak = verdict === 'NOT_CHECKED' && ['SUPPORTED', 'REFUTED'].includes(score.label);
  const reason = isWeak ? 'evidence_too_thin' : score.label.toLowerCase();
  const outcome = failures.length > 0 ? outage(failures) : { verdict, reason, detail: readout };
  return { ...findingsOn(text, outcome, transcript), truth: { ...truth, readout } };
}

export const evidence: Method<EvidenceCheck, never, EvidenceTranscript> = {
  evidenceClass: 'model-judged',
  doesNotProve: [
    'That the claim is true. It shows what a model made of what a few searches found that day.',
    'That the sources are genuine, or that their independence goes deeper than their sites and wording.',
    'That a quote means what the judge took it to mean. Only its presence is computed.',
    'That the providers said this. The operator recorded their replies, which they do not sign.',
  ],

  async check({ text }, transcript) {
    if (transcript?.instructs) return { claims: [{ text, ...ADDRESSES_MODEL }] };
    if (!transcript?.structure)
      return (
        (await withoutModels(text)) ?? { claims: [{ text, ...notConfigured(transcript?.missing) }] }
      );
    const { reply, failure } = transcript.structure;
    return reply
      ? assess(text, transcript, reply)
      : findingsOn(text, outage(failure ? [failure] : []), transcript);
  },
};
