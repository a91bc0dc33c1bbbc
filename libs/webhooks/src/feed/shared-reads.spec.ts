import { Pace } from '../pace.js';
import { framesOf, SharedReads, Telling } from './shared-reads.js';

const provenAt = (index) => ({ record: { index, content: null }, contentBytes: 0 });
const failingOnce = (answer) =>
  jest.fn(async (...asked) => answer(...asked)).mockRejectedValueOnce(new Error('outage'));

it('gives readers the same bytes only for the very same tellings', () => {
  const [first, whole, bare] = [{ index: 0 }, { index: 1, content: 'private' }, { index: 1 }].map(
    (data) => new Telling({ data }),
  );
  expect(framesOf([first, whole])).toBe(framesOf([first, whole]));
  for (const batch of [[first, bare], [first], [first, whole], [first, whole, bare]])
    expect(framesOf(batch)).toEqual(Buffer.concat(batch.map(({ frame }) => frame)));
});

it('reads records once for all who wait, tells each of a failure, and reads again after it', async () => {
  const at = failingOnce((indexes) => indexes.map(provenAt));
  const reads = new SharedReads(null, { at }, null, new Pace());
  const readers = () =>
    [[0, 1], [1, 2], [2]].map(async (indexes) => {
      const notices = await reads.noticesOf(
        indexes.map((index) => ({ index })),
        0,
      );
      return notices.map(({ proven }) => proven.record.index);
    });

  const failed = await Promise.allSettled(readers());
  expect(failed.map(({ reason }) => reason.message)).toEqual(['outage', 'outage', 'outage']);
  expect(await Promise.all(readers())).toEqual([[0, 1], [1, 2], [2]]);
  expect(at.mock.calls).toEqual([[[0, 1, 2]], [[0, 1, 2]]]);
});

it("reads a page's leaves only when they are wanted, and again after a failure", async () => {
  const leaves = failingOnce(() => ['{"index":0}']);
  const reads = new SharedReads({ leaves, typesIn: async () => ['a'] }, null, null, new Pace());
  expect(await reads.page(0, 1).types()).toEqual(['a']);
  expect(leaves).not.toHaveBeenCalled();
  await expect(reads.page(0, 1).entries()).rejects.toThrow('outage');
  for (let i = 0; i < 2; i++) expect(await reads.page(0, 1).entries()).toEqual([{ index: 0 }]);
  expect(leaves).toHaveBeenCalledTimes(2);
});
