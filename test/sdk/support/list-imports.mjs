// A module hook that prints each module as Node loads it.
import { writeSync } from 'node:fs';

export function load(url, context, nextLoad) {
  writeSync(1, `${url}\n`);
  return nextLoad(url, context);
}
