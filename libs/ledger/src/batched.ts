import DataLoader from 'dataloader';

const MAX_KEYS = 2000;

/**
 * Turns a read of many keys into a read of one. Calls made in the same turn share a query, which is
 * sent after the last of them, so each still sees every write that came before it.
 */
export function batched<Key, Value>(
  readAll: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(readAll, { cache: false, maxBatchSize: MAX_KEYS });
  return (key) => loader.load(key);
}
