import { isOutage, type CheckResult } from '#schemas';
import type { Labelled } from './labelled-claims.js';

export type Trial = Labelled & { result: CheckResult };

const BANDS = [0, 20, 40, 60, 80];
const BAND_WIDTH = 20;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) =>
  values.length > 0 ? Math.round((sum(values) / values.length) * 1e4) / 1e4 : null;

/** For each fifth of the scale, how often what was stated there came true. */
function bandsOf(points: { stated: number; held: boolean }[]) {
  return BANDS.flatMap((from) => {
    const within = points.filter(({ stated }) => BANDS.findLast((band) => band <= stated) === from);
    if (within.length === 0) return [];
    const stated = mean(within.map((point) => point.stated / 100));
    const observed = mean(within.map(({ held }) => Number(held)));
    return { from, to: from + BAND_WIDTH, claims: within.length, stated, observed };
  });
}

function calibrationOf(trials: Trial[]) {
  const scored = trials.flatMap(({ label, result }) =>
    result.truth && label !== null && !isOutage(result) ? { ...result.truth, held: label } : [],
  );
  if (scored.length === 0) return null;
  const leaning = scored.filter(({ score }) => score !== 50);
  return {
    brier: mean(scored.map(({ score, held }) => (score / 100 - Number(held)) ** 2)),
    byScore: bandsOf(scored.map(({ score, held }) => ({ stated: score, held }))),
    byConfidence: bandsOf(
      leaning.map(({ score, confidence, held }) => ({
        stated: confidence,
        held: score > 50 === held,
      })),
    ),
  };
}

/** A quorum states no probability, so each family's own accuracy stands in for calibration. */
function familiesOf(trials: Trial[]) {
  const votes = trials.flatMap(({ label, result }) =>
    (result.quorum?.votes ?? [])
      .filter(({ vote }) => vote === 'TRUE' || vote === 'FALSE')
      .map(({ family, vote }) => ({ family, right: Number((vote === 'TRUE') === label) })),
  );
  return [...new Set(votes.map(({ family }) => family))].sort().map((family) => {
    const own = votes.filter((vote) => vote.family === family).map(({ right }) => right);
    return { family, votes: own.length, accuracy: mean(own) };
  });
}

export const isWrong = ({ label, result: { verdict } }: Trial): boolean =>
  verdict !== 'NOT_CHECKED' && (verdict === 'SUPPORTED') !== label;

export function measuresOf(trials: Trial[]) {
  const decided = trials.filter(({ result }) => result.verdict !== 'NOT_CHECKED');
  const wrongly = (verdict: string) =>
    trials.filter((trial) => trial.result.verdict === verdict && isWrong(trial)).length;
  const spending = trials.flatMap(
    ({ result }) => result.truth?.usage ?? result.quorum?.votes ?? [],
  );
  return {
    claims: trials.length,
    decided: decided.length,
    coverage: mean(trials.map(({ result }) => Number(result.verdict !== 'NOT_CHECKED'))),
    accuracy: mean(decided.map((trial) => Number(!isWrong(trial)))),
    wronglySupported: wrongly('SUPPORTED'),
    wronglyContradicted: wrongly('CONTRADICTED'),
    outages: trials.filter(({ result }) => isOutage(result)).length,
    costMicros: sum(spending.map(({ costMicros }) => costMicros)),
    calibration: calibrationOf(trials),
    families: familiesOf(trials),
  };
}
