import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isOutage, type CheckInput, type CheckResult } from '#schemas';
import { missingFor, restLeftMs, type ModelSettings } from '#verifiers';
import { print, UsageError, type JsonOption } from '../../output.js';
import { checkByModels, modelSettings } from '../check.js';
import { readLabelled } from './labelled-claims.js';
import { isWrong, measuresOf, type Trial } from './measures.js';

const MAX_CONCURRENCY = 64;
const MAX_TRIES = 3;

export interface EvalOptions extends JsonOption {
  method: 'quorum' | 'evidence';
  deep?: true;
  concurrency: string;
}

/** A long file meets rate limits, which say nothing of the models, so it waits them out. */
async function checkPatiently(input: CheckInput, settings: ModelSettings): Promise<CheckResult> {
  for (let tries = 1; ; tries++) {
    const result = await checkByModels(input, settings);
    const pauseMs = Math.max(...settings.models.map(restLeftMs));
    if (!isOutage(result) || pauseMs === 0 || tries === MAX_TRIES) return result;
    await sleep(pauseMs + 1);
  }
}

const percent = (share: number | null) =>
  share === null ? 'none' : `${(100 * share).toFixed(1)}%`;

function reportOf(measures: ReturnType<typeof measuresOf>, trials: Trial[]): string[] {
  const { claims, decided, calibration, families, outages } = measures;
  const bands = (title: string, rows: NonNullable<typeof calibration>['byScore']) => [
    '',
    title,
    ...rows.map(
      ({ from, to, claims, stated, observed }) =>
        `  ${`${from}-${to}`.padEnd(8)}${percent(stated)} stated, ${percent(observed)} observed, in ${claims}`,
    ),
  ];
  const failed = trials.find(({ result }) => isOutage(result))?.result.claims[0]?.detail;
  return [
    `Coverage  ${percent(measures.coverage)}: ${decided} of ${claims} claims got a verdict`,
    `Accuracy  ${percent(measures.accuracy)} of those: ${measures.wronglySupported} wrongly SUPPORTED, ${measures.wronglyContradicted} wrongly CONTRADICTED`,
    `Cost      $${(measures.costMicros / 1e6).toFixed(4)}, where prices are set or reported`,
    ...(failed ? [`Outages   ${outages}. The first: ${failed}`] : []),
    ...families.map(
      ({ family, votes, accuracy }) =>
        `  ${family}: right in ${percent(accuracy)} of ${votes} votes`,
    ),
    ...(calibration
      ? [
          `Brier     ${String(calibration.brier)} (0 is best; always scoring 50 gives 0.25)`,
          ...bands('By score: how often the claim was true', calibration.byScore),
          ...bands(
            'By confidence: how often the score leaned the right way',
            calibration.byConfidence,
          ),
        ]
      : []),
    ...trials
      .filter(isWrong)
      .map(({ place, claim, result }) => `Wrongly ${result.verdict}, ${place}: ${claim}`),
  ];
}

export async function evaluate(file: string, options: EvalOptions): Promise<void> {
  const { method, deep } = options;
  const concurrency = Number(options.concurrency);
  if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > MAX_CONCURRENCY)
    throw new UsageError(`--concurrency must be a whole number from 1 to ${MAX_CONCURRENCY}`);
  if (deep && method !== 'evidence') throw new UsageError('--deep needs --method evidence');
  const labelled = await readLabelled(file);
  const settings = modelSettings();
  const missing = missingFor({ method }, settings);
  if (missing) throw new UsageError(`there is nothing to measure. Set ${missing}.`);

  let done = 0;
  const trials = await pLimit(concurrency).map(labelled, async (row): Promise<Trial> => {
    const result = await checkPatiently({ method, text: row.claim, deep }, settings);
    if (process.stderr.isTTY) process.stderr.write(`Checked ${++done} of ${labelled.length}\r`);
    return { ...row, result };
  });
  const measures = measuresOf(trials);
  const results = trials.map(({ result: { verdict, claims, truth }, ...row }) => {
    return {
      ...row,
      verdict,
      reason: claims[0]?.reason,
      score: truth?.score,
      confidence: truth?.confidence,
    };
  });
  print(options, { method, ...measures, results }, reportOf(measures, trials));
  if (measures.outages > 0) process.exitCode = 3;
}
