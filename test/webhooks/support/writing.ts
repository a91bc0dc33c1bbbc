import type { Api } from '../../support/api.js';

export const range = (start: number, end: number) =>
  Array.from({ length: end - start }, (_, i) => start + i);

export const check = async (caller: Api, text = '2 + 2 = 4') =>
  (await caller.write('/v1/checks', { method: 'arithmetic', text })).receipt;

/** Records ratings in batches, and gives their log indexes. */
export async function rate(from: Api, agentId: string, count: number, comment?: string) {
  const indexes: number[] = [];
  while (indexes.length < count) {
    const events = Array(Math.min(1000, count - indexes.length)).fill({
      agentId,
      rating: 80,
      comment,
    });
    const { data } = await from.write('/v1/reputation-events/batch', { events });
    indexes.push(...data.map(({ index }) => index));
  }
  return indexes;
}
