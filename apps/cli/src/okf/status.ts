import {
  currentResults,
  freshnessOf,
  InvalidConcept,
  stampsFor,
  stampsIn,
  type Bundle,
} from '#concepts';
import { okfMethod } from '#schemas';
import { print, type JsonOption } from '../output.js';
import { openFolder } from './folder.js';

interface Status {
  path: string;
  status: 'stamped' | 'stale' | 'unstamped' | 'skipped' | 'invalid';
  detail: string;
}

function statusOf(bundle: Bundle, path: string, now: number): Status {
  const concept = bundle.concept(path);
  if (concept instanceof InvalidConcept)
    return { path, status: 'invalid', detail: concept.message };
  if (concept.exemption) return { path, status: 'skipped', detail: concept.exemption };

  const results = currentResults(bundle, concept, now);
  const earned = new Set<unknown>(stampsFor(results).map(({ receipt }) => receipt));
  const stamps = stampsIn(concept);
  const detail = okfMethod.options
    .map(
      (method) =>
        `${method}: ${results[method]?.verdict ?? freshnessOf(bundle, concept, method, now)}`,
    )
    .join(', ')
    .replace(/(never|not|past)_/g, '$1 ');
  if (stamps.some(({ receipt }) => !earned.has(receipt))) return { path, status: 'stale', detail };
  return { path, status: stamps.length > 0 ? 'stamped' : 'unstamped', detail };
}

export function showStatus(place: string, named: string[], options: JsonOption): void {
  const { bundle, paths } = openFolder(place, named);
  const concepts = paths.map((path) => statusOf(bundle, path, Date.now()));
  const ok = concepts.every(({ status }) => status !== 'stale' && status !== 'invalid');
  const lines = concepts.map(
    ({ path, status, detail }) => `${status.toUpperCase().padEnd(11)}${path} (${detail})`,
  );
  print(options, { ok, concepts }, lines);
  if (!ok) process.exitCode = 1;
}
