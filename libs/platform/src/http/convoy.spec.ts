import { setImmediate as nextTurn } from 'node:timers/promises';
import { Convoy } from './convoy.js';

describe('a convoy', () => {
  it('lets the first of a turn go at once, and the rest in order, by thirty-twos and at its end', async () => {
    const convoy = new Convoy();
    for (let turn = 0; turn < 2; turn++) {
      const gone = [];
      const goneAfterJoining = Array.from({ length: 40 }, (_, request) => {
        convoy.join(() => gone.push(request));
        return gone.length;
      });
      expect(goneAfterJoining).toEqual([...Array(32).fill(1), ...Array(8).fill(33)]);
      await nextTurn();
      expect(gone).toEqual([...Array(40).keys()]);
    }
  });

  it.each([
    [0, 1],
    [5, 6],
    [1000, 32],
  ])('while %i connections arrive, one a turn, leaves in turn %i', async (connections, turn) => {
    const convoy = new Convoy();
    let hasLeft = false;
    convoy.join(() => undefined);
    convoy.join(() => (hasLeft = true));
    let turns = 0;
    while (!hasLeft) {
      if (turns++ < connections) convoy.noteConnection();
      await nextTurn();
    }
    expect(turns).toBe(turn);
  });
});
