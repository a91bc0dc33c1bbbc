// From the lanes' rulings to a score, a confidence and a verdict. Receipts are rechecked by these
// rules, so a change to them needs a new field in the transcript that selects it.
import type { LaneName, Stance, SubClaimRating, TruthLabel, TruthScore, Verdict } from '#schemas';

const WEIGHTS: Record<LaneName, number> = {
  grounded: 1.15,
  semantic: 0.9,
  live: 0.85,
  deep: 1.35,
  market: 1.25,
  literature: 1.4,
  documents: 1.15,
};
const BROKEN_FACTOR = 0.55;
const MAX_MARKET_STRENGTH = 0.35;
const MIN_STRENGTH = 0.05;
const MIN_CONFIDENCE = 0.05;
const VERDICT_CONFIDENCE = 0.35;
const VERDICT_SOURCES = 2;

export interface Ruling {
  lane: LaneName;
  stance: Stance;
  p: number;
  strength: number;
  broken: boolean;
  /** The numbers of the sources that it quotes. */
  sources: number[];
}

export interface Case {
  rulings: Ruling[];
  /** Silent and failed lanes included. */
  lanesStarted: number;
  subClaims: SubClaimRating[];
  settleable: boolean;
  /** The most confidence that calibration allows. */
  ceiling: number;
  /** Whether any provider failed. */
  incomplete: boolean;
  /** For a transcript with no `scoring`, whose failures left a score of up to 50. */
  firstRules?: boolean;
}

export interface Scored extends TruthScore {
  verdict: Verdict;
  independentSources: number;
  /** The lanes that counted, with their final strength. */
  strengths: Map<LaneName, number>;
}

const clamp = (value: number, least: number, most: number) =>
  Math.min(most, Math.max(least, value));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
/** Floating point would make a mean of 0.8 and 0.8 fall just short of 0.8. */
const exact = (value: number) => Math.round(value * 1e9) / 1e9;

function challenged({ lane, strength, broken }: Ruling): number {
  const left = clamp(strength, 0, 1) * (broken ? BROKEN_FACTOR : 1);
  return lane === 'market' ? Math.min(left, MAX_MARKET_STRENGTH) : left;
}

const weightOf = ({ lane, strength }: Ruling) => WEIGHTS[lane] * strength;

/**
 * The heaviest lanes that can each be given a source to itself. Lanes that agree weigh only as much
 * as these, so finding one source three times is worth finding it once, and never less.
 */
function withOwnSource(rulings: Ruling[]): Ruling[] {
  const owners = new Map<number, Ruling>();
  const take = (ruling: Ruling, tried: Set<number>): boolean =>
    ruling.sources.some((source) => {
      if (tried.has(source)) return false;
      const owner = owners.get(source);
      const isFreed = !owner || take(owner, tried.add(source));
      if (isFreed) owners.set(source, ruling);
      return isFreed;
    });
  return rulings
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .filter((ruling) => take(ruling, new Set()));
}

function usable(rulings: Ruling[]): Ruling[] {
  const strong = rulings
    .map((ruling) => ({ ...ruling, p: clamp(ruling.p, 0, 1), strength: challenged(ruling) }))
    .filter(
      ({ stance, strength, sources }) =>
        stance !== 'insufficient' && strength > MIN_STRENGTH && sources.length > 0,
    );
  return strong.map((ruling) => {
    const allies = strong.filter(({ stance }) => stance === ruling.stance);
    const share = sum(withOwnSource(allies).map(weightOf)) / sum(allies.map(weightOf));
    return { ...ruling, strength: ruling.strength * share };
  });
}

function aggregate(used: Ruling[], { lanesStarted, subClaims }: Case) {
  const weight = sum(used.map(weightOf));
  const each = used.map((ruling) => ruling.p);
  const spread = exact(Math.max(...each) - Math.min(...each));
  let p = sum(used.map((ruling) => weightOf(ruling) * ruling.p)) / weight;
  let confidence = clamp(
    Math.min(weight / lanesStarted, 1) * (1 - 0.55 * spread) * (0.45 + 1.1 * Math.abs(p - 0.5)),
    MIN_CONFIDENCE,
    0.96,
  );
  if (used.every(({ lane }) => lane === 'market'))
    [p, confidence] = [0.5 + 0.6 * (p - 0.5), Math.min(confidence, 0.3)];
  p = exact(p);
  if (subClaims.includes('refuted') && p > 0.5) [p, confidence] = [0.45, Math.min(confidence, 0.6)];
  else if (subClaims.includes('unsupported') && p >= 0.8) p = 0.75;
  return { p, confidence, spread };
}

function labelOf(p: number, spread: number, settleable: boolean): TruthLabel {
  if (!settleable) return p >= 0.65 ? 'LEANS_TRUE' : p <= 0.35 ? 'LEANS_FALSE' : 'UNSETTLED';
  if (spread >= 0.5 && p > 0.25 && p < 0.75) return 'DISPUTED';
  if (p >= 0.8) return 'SUPPORTED';
  if (p >= 0.6) return 'LIKELY_TRUE';
  if (p > 0.4) return 'DISPUTED';
  return p > 0.2 ? 'LIKELY_FALSE' : 'REFUTED';
}

const percent = (value: number) => Math.round(exact(100 * value));

export function scoreOf(given: Case): Scored {
  const { settleable, ceiling, incomplete, firstRules } = given;
  const used = usable(given.rulings);
  const strengths = new Map(used.map(({ lane, strength }) => [lane, exact(strength)]));
  const unsettled = (p: number, confidence: number): Scored => ({
    verdict: 'NOT_CHECKED',
    label: settleable ? 'INSUFFICIENT_EVIDENCE' : 'NOT_VERIFIABLE',
    score: percent(Math.min(p, 0.5)),
    confidence: percent(Math.min(confidence, 0.1)),
    independentSources: 0,
    strengths,
  });
  // What failed might have refuted the claim outright, so any other score could be a gain.
  if (incomplete && !firstRules) return unsettled(0, 0);
  if (used.length === 0) return unsettled(0.5, 0.1);

  const { p, spread, confidence: earned } = aggregate(used, given);
  const confidence = exact(
    Math.min(earned, settleable ? 1 : 0.45, Math.max(ceiling, MIN_CONFIDENCE)),
  );
  if (incomplete) return unsettled(p, confidence);

  const label = labelOf(p, spread, settleable);
  const side = p > 0.5 ? 'support' : 'refute';
  const witnesses = used.filter(({ lane, stance }) => stance === side && lane !== 'market');
  const independentSources = new Set(witnesses.flatMap(({ sources }) => sources)).size;
  const isFirm = confidence >= VERDICT_CONFIDENCE && independentSources >= VERDICT_SOURCES;
  let verdict: Verdict = 'NOT_CHECKED';
  if (isFirm && label === 'SUPPORTED') verdict = 'SUPPORTED';
  if (isFirm && label === 'REFUTED') verdict = 'CONTRADICTED';
  return {
    verdict,
    label,
    score: percent(p),
    confidence: percent(confidence),
    independentSources,
    strengths,
  };
}
