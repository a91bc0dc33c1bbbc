import { extend } from './activity.view.js';
import { Stretch } from './domain/stretch.js';

const HOUR_MS = 3_600_000;
const paid = (toSeller: string) => ({ toSeller, txHash: '0x1', deferred: [] });
const end = (type: string, toSeller: string) => [`purchase.${type}`, paid(toSeller)];
const corrected = (toSeller?: string) => [
  'purchase.corrected',
  { hold: {}, payout: toSeller ? paid(toSeller) : null },
];

it.each([
  ['a payout that was mined again', [end('settled', '7'), corrected('7')], [1, 0, '7']],
  ['a payment that was undone', [end('settled', '7'), corrected()], [0, 0, '0']],
  ['a payout that became a refund', [end('settled', '7'), corrected('0')], [0, 1, '0']],
  ['a refund corrected twice', [end('refunded', '0'), corrected('7'), corrected('5')], [1, 0, '5']],
  ['a payout that only a correction shows', [corrected('7')], [1, 0, '7']],
])(
  'counts %s as the chain has it, in the period of its first record',
  async (_, events, expected) => {
    const stream = [['purchase.ordered', { amount: '7' }], ...events].map(
      ([type, facts], index) => {
        return {
          type,
          facts,
          index,
          stream: 'purchase/a',
          actor: 'system',
          at: new Date(index * HOUR_MS).toISOString(),
        };
      },
    );
    const stretch = new Stretch(0);
    await extend(stretch, stream.length, {
      leaves: async (from, to) => stream.slice(from, to).map((entry) => JSON.stringify(entry)),
      stream: async () => stream,
    });
    const payouts = [1, 2, 3].map((hour) => {
      const { settled, refunded, volume } = stretch.minutes.at(hour * HOUR_MS);
      return [settled, refunded, volume];
    });
    expect(payouts).toEqual([expected, [0, 0, '0'], [0, 0, '0']]);
  },
);
