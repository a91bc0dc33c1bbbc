import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, relative, sep } from 'node:path';
import pLimit from 'p-limit';
import { countLines } from '#concepts';
import { outboundFetch } from '#outbound';
import { toBase64 } from '#proof';
import type { ConceptReport, OkfMethod, StampedBundle, Verdict } from '#schemas';
import { CommandError, print, UsageError, VERDICT_EXIT_CODES, type JsonOption } from '../output.js';
import { Remote } from '../remote.js';
import { planBatches, type Batch } from './batches.js';
import { openFolder, replaceFile, type Folder } from './folder.js';
import { conceptLines, markdownReport, totalsOf } from './report.js';

const ROUTE = '/v1/okf/stamps';
const REQUESTS_AT_ONCE = 4;

/** A request stays open until every claim of its concept is judged, and the stock `fetch` waits five minutes. */
const patientFetch = outboundFetch({
  allowPrivate: true,
  timeoutMs: 3600_000,
  maxBytes: Infinity,
  redirects: 'refuse',
});

export interface StampOptions extends JsonOption {
  dry?: boolean;
  all?: boolean;
  report?: string;
  url?: string;
}

const notChecked = (
  path: string,
  outcome: ConceptReport['outcome'],
  detail: string,
): ConceptReport => ({
  path,
  outcome,
  verdict: 'NOT_CHECKED',
  stamped: false,
  detail,
  receiptId: null,
  claims: [],
});

function verdictOf(concepts: ConceptReport[]): Verdict {
  if (concepts.some(({ verdict }) => verdict === 'CONTRADICTED')) return 'CONTRADICTED';
  const judged = concepts.filter(({ outcome }) => outcome !== 'skipped');
  const holds = ({ verdict, stamped }: ConceptReport) => verdict === 'SUPPORTED' && stamped;
  return judged.length > 0 && judged.every(holds) ? 'SUPPORTED' : 'NOT_CHECKED';
}

function vetReportPath({ root }: Folder, file: string): void {
  if (!existsSync(dirname(file)))
    throw new UsageError(`--report: there is no folder ${dirname(file)}`);
  const isInside = !relative(root, file)
    .split(sep)
    .some((step) => step.startsWith('.'));
  if (isInside && /\.md$/i.test(file)) {
    throw new UsageError(
      `--report: ${file} is in the bundle, where it would be taken for a concept`,
    );
  }
}

/** Writes a concept's new text, and reports its lines as they then are. */
function save(folder: Folder, { text, ...concept }: ConceptReport): ConceptReport {
  if (text === undefined) return concept;
  const fault = replaceFile(folder, concept.path, text);
  if (fault) {
    const verdict = concept.verdict === 'CONTRADICTED' ? concept.verdict : 'NOT_CHECKED';
    return { ...concept, outcome: 'interrupted', verdict, stamped: false, detail: fault };
  }
  const added =
    countLines(text) - countLines(Buffer.from(folder.bundle.bytes(concept.path)).toString());
  return {
    ...concept,
    claims: concept.claims.map((claim) => ({ ...claim, line: claim.line + added })),
  };
}

export async function stamp(
  method: OkfMethod,
  place: string,
  named: string[],
  options: StampOptions,
): Promise<void> {
  const { dry = false, all = false, report } = options;
  const remote = Remote.fromEnvironment(options, { fetch: patientFetch, timeoutMs: Infinity });
  const folder = openFolder(place, named);
  if (report) vetReportPath(folder, report);
  const { bundle, paths } = folder;
  const { batches, refused } = planBatches(bundle, paths, method, all);

  const concepts: ConceptReport[] = [];
  const take = (concept: ConceptReport) => {
    concepts.push(concept);
    if (!options.json) print(options, concept, conceptLines(concept));
  };
  let failure: string | undefined;
  const ask = async ({ only, files: needed }: Batch): Promise<ConceptReport[]> => {
    const files = [...needed].map((path) => ({ path, base64: toBase64(bundle.bytes(path)) }));
    try {
      const request = { method, files, only, all };
      if (!failure) return (await remote.post<StampedBundle>(ROUTE, request)).data.concepts;
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      // A server that is down, or that refuses the key, would do the same for every concept.
      failure = error.message;
    }
    return only.map((path) => notChecked(path, 'interrupted', String(failure)));
  };
  for (const [path, why] of refused) take(notChecked(path, 'invalid', why));
  await pLimit(REQUESTS_AT_ONCE).map(batches, async (batch) => {
    const answers = new Map((await ask(batch)).map((concept) => [concept.path, concept]));
    // By our own list: no answer can name another file to write.
    for (const path of batch.only) {
      const concept =
        answers.get(path) ?? notChecked(path, 'interrupted', 'The server left it out.');
      take(dry ? { ...concept, text: undefined } : save(folder, concept));
    }
  });

  concepts.sort((a, b) => (a.path < b.path ? -1 : 1));
  const summary = { method, verdict: verdictOf(concepts), dry, concepts };
  print(options, summary, ['', totalsOf(summary)]);
  process.exitCode = VERDICT_EXIT_CODES[summary.verdict];
  if (!report) return;
  await writeFile(report, markdownReport(summary)).catch((error: unknown) => {
    throw new UsageError(`--report: cannot write ${report}: ${(error as Error).message}`);
  });
}
