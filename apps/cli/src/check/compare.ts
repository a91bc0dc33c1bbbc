import { isOutage } from '#schemas';
import { compareScores } from '#verifiers';
import { print, type JsonOption } from '../output.js';
import { cardOf, terminal } from './card.js';
import { checkByModels, modelSettings } from './check.js';

export interface CompareOptions extends JsonOption {
  deep?: true;
}

const CONCLUSIONS = {
  first: 'The first claim has the better evidence.',
  second: 'The second claim has the better evidence.',
  too_close: 'The scores are too close to tell apart.',
  undecided: 'They cannot be compared: a check failed, or has too little confidence.',
};

export async function compare(texts: [string, string], options: CompareOptions): Promise<void> {
  const settings = modelSettings();
  async function side(text: string) {
    const input = { method: 'evidence' as const, text, deep: options.deep };
    const result = await checkByModels(input, settings);
    const score = isOutage(result) ? undefined : result.truth;
    return { result, score, card: cardOf(input, result, undefined, terminal) };
  }
  const [first, second] = await Promise.all([side(texts[0]), side(texts[1])]);
  const outcome = compareScores(first.score, second.score);
  print(options, { first: first.result, second: second.result, outcome }, [
    ...first.card,
    '',
    ...second.card,
    '',
    CONCLUSIONS[outcome.better],
  ]);
  if (outcome.better === 'undecided') process.exitCode = 3;
}
