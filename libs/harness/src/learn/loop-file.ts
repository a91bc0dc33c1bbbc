import { HarnessError, type Store } from '../store/index.js';
import type { Loop } from './domain/loop.js';

const FILE = 'learn.json';

export function readLoop(store: Store): Loop {
  const kept = store.readJson(FILE) as { format?: unknown } | null | undefined;
  if (kept === undefined) return { format: 1, jobs: [], rulers: [], lessons: [] };
  if (kept?.format === 1) return kept as Loop;
  throw new HarnessError(`${store.path(FILE)} is in a format that this version cannot read`);
}

/** Saves what `change` does to the loop, unless it throws. */
export function changeLoop<Result>(
  store: Store,
  change: (loop: Loop) => Result | Promise<Result>,
): Promise<Result> {
  return store.locked(FILE, async () => {
    const loop = readLoop(store);
    const result = await change(loop);
    store.replace(FILE, `${JSON.stringify(loop)}\n`);
    return result;
  });
}
