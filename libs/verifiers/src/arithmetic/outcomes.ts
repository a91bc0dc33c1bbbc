import type { Verdict } from '#schemas';
import { outcomesFrom } from '../result.js';
import { MAX_DIGITS } from './calculator.js';

const outcomes = {
  exact: ['SUPPORTED', 'The calculation holds exactly.'],
  correctly_rounded: ['SUPPORTED', 'The exact value rounds to the one shown.'],
  comparison_holds: ['SUPPORTED', 'The comparison holds.'],
  wrong_result: ['CONTRADICTED', 'The two sides differ.'],
  wrongly_rounded: ['CONTRADICTED', 'Rounded as stated, the exact value is not the one shown.'],
  too_far_off: ['CONTRADICTED', 'The approximation is off by more than 5%.'],
  comparison_fails: ['CONTRADICTED', 'The comparison does not hold.'],
  unstated_rounding: ['NOT_CHECKED', 'The value is rounded but written as equal. Use ≈.'],
  loose_approximation: ['NOT_CHECKED', 'The value is close, but not rounded to the digits shown.'],
  no_operator: ['NOT_CHECKED', 'Nothing is calculated.'],
  division_by_zero: ['NOT_CHECKED', 'It divides by zero.'],
  fractional_power: ['NOT_CHECKED', 'Fractional powers are not computed.'],
  undefined_power: ['NOT_CHECKED', 'Zero to the power of zero has no agreed value.'],
  ambiguous_notation: ['NOT_CHECKED', 'The notation has more than one common reading.'],
  mixed_currencies: ['NOT_CHECKED', 'It mixes currencies.'],
  too_large: [
    'NOT_CHECKED',
    `It needs a number of over ${MAX_DIGITS} digits, or too much work on very long numbers.`,
  ],
  no_claims: ['NOT_CHECKED', 'The text states no calculation.'],
  order_met: ['SUPPORTED', 'The ordered expression is given with its result.'],
  order_not_answered: [
    'NOT_CHECKED',
    'Write the ordered expression, then "=" and its result as one number.',
  ],
  result_too_rough: ['NOT_CHECKED', 'The result is less precise than the terms require.'],
} satisfies Record<string, [Verdict, string]>;

export type Reason = keyof typeof outcomes;

export const outcome = outcomesFrom(outcomes);

/** Whether this reason is given to a calculation that was understood, whatever came of it. */
export const isCalculation = (reason: string): boolean =>
  Object.hasOwn(outcomes, reason) && reason !== 'no_claims' && reason !== 'no_operator';
