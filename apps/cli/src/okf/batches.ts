import { currentResults, InvalidConcept, type Bundle, type Concept } from '#concepts';
import { okfLimits, type OkfMethod } from '#schemas';

/** In base64, with their paths, the files must fit in a body of 8 MiB. */
const MAX_BATCH_BYTES = 5.75 * 1024 * 1024;

/** Concepts to check in one request, and all the files that they need. */
export interface Batch {
  only: string[];
  files: Set<string>;
  bytes: number;
}

export interface Plan {
  batches: Batch[];
  /** Why each concept that cannot be sent cannot. */
  refused: Map<string, string>;
}

/**
 * A concept that is due travels alone, so that its file is written as soon as it is judged. The
 * others go together: the server only confirms their receipts.
 */
export function planBatches(
  bundle: Bundle,
  paths: string[],
  method: OkfMethod,
  all: boolean,
): Plan {
  const plan: Plan = { batches: [], refused: new Map() };
  const sizeOf = (files: string[]) =>
    files.reduce(
      (sum, path) => sum + bundle.bytes(path).length + 2 * Buffer.byteLength(path) + 32,
      0,
    );
  const fits = ({ files, bytes }: Batch, more: string[]) =>
    bytes + sizeOf(more.filter((path) => !files.has(path))) <= MAX_BATCH_BYTES &&
    files.size + more.length <= okfLimits.files;
  const isDue = (concept: Concept) =>
    !concept.exemption &&
    // With no claim it never gets a result, and would take a request of its own in every run.
    (method === 'verify' || concept.body.includes('[^')) &&
    (all || !currentResults(bundle, concept, Date.now())[method]?.complete);

  let shared: Batch | undefined;
  for (const path of paths) {
    const concept = bundle.concept(path);
    if (concept instanceof InvalidConcept) {
      plan.refused.set(path, concept.message);
      continue;
    }
    const needed = [...new Set([path, ...(concept.exemption ? [] : bundle.sourcePaths(concept))])];
    const due = isDue(concept);
    const empty: Batch = { only: [], files: new Set(), bytes: 0 };
    if (!fits(empty, needed)) {
      plan.refused.set(path, 'With its sources, it is larger than the limit of 5.75 MiB.');
      continue;
    }
    const batch = !due && shared && fits(shared, needed) ? shared : empty;
    if (batch === empty) plan.batches.push(batch);
    if (!due) shared = batch;
    batch.only.push(path);
    batch.bytes += sizeOf(needed.filter((each) => !batch.files.has(each)));
    for (const each of needed) batch.files.add(each);
  }
  return plan;
}
