import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import {
  Bundle,
  currentResults,
  inLowerCase,
  InvalidConcept,
  rewrite,
  stampsFor,
  stampsIn,
  type BundleEntry,
  type Concept,
  type NewResult,
  type Result,
  type Results,
} from '#concepts';
import { ContentAccess, LogStore, reservationOf, Writes, type Recorded, type Write } from '#ledger';
import { excerpt, fieldProblem, VERSION } from '#platform';
import {
  okfMethod,
  streamOf,
  type BundleFile,
  type ConceptClaim,
  type ConceptEvent,
  type ConceptReport,
  type OkfMethod,
  type StampRequest,
} from '#schemas';
import { CheckConcept, Interrupted, type Run } from './check-concept.js';
import { tallyOf } from './domain/outcome.js';

const CONCEPTS_AT_ONCE = 8;
const CHECKS_AT_ONCE = 8;

type Checked = Recorded<ConceptEvent>;
type Findings = Pick<ConceptReport, 'outcome' | 'verdict' | 'detail' | 'receiptId' | 'claims'>;

function bundleOf(files: BundleFile[]): Bundle {
  const entries = new Map<string, BundleEntry>();
  files.forEach(({ path, text, base64 = '' }, i) => {
    if (entries.has(path))
      throw fieldProblem(400, 'invalid_field', `files[${i}].path`, 'is repeated');
    const bytes = text === undefined ? Buffer.from(base64, 'base64') : Buffer.from(text);
    entries.set(path, { size: bytes.length, read: () => bytes });
  });
  return new Bundle(entries);
}

function pathsToCheck(bundle: Bundle, only: string[] | undefined): string[] {
  only?.forEach((path, i) => {
    if (bundle.has(path)) return;
    throw fieldProblem(
      400,
      'invalid_field',
      `only[${i}]`,
      `${excerpt(path)} is not among the files`,
    );
  });
  const wanted = only && new Set(only);
  return bundle.conceptPaths().filter((path) => wanted?.has(path) ?? true);
}

/** Each concept is a write of its own, so a repeat of a request that broke off does only the rest. */
const writeFor = ({ idempotency, ...write }: Write, path: string): Write =>
  idempotency
    ? { ...write, idempotency: { ...idempotency, key: reservationOf(idempotency.key + path).key } }
    : write;

const inFile = ({ linesBeforeBody }: Concept, claims: ConceptClaim[]) =>
  claims.map((claim) => ({ ...claim, line: claim.line + linesBeforeBody }));

function resultIn({ id, at, facts, content }: Checked): NewResult {
  const { method, verdict, complete, sha256 } = facts;
  const { salt = '', claims = [] } = content?.value ?? {};
  const by = `counterfoil/${VERSION}`;
  const result = { by, at, verdict: inLowerCase(verdict), complete, receipt: id, salt, sha256 };
  return { method, result, claims };
}

const bearsOut = ({ at, facts }: Checked, method: OkfMethod, result: Result) =>
  facts.method === method &&
  facts.sha256 === result.sha256 &&
  facts.complete === result.complete &&
  inLowerCase(facts.verdict) === result.verdict &&
  at === result.at;

/** Checks the concepts that are due, and brings each file's stamps in line with its results. */
@Injectable()
export class Stamper {
  constructor(
    private readonly writes: Writes,
    private readonly store: LogStore,
    private readonly access: ContentAccess,
  ) {}

  stamp(write: Write, request: StampRequest, signal: AbortSignal): Promise<ConceptReport[]> {
    const { method, files, only, all = false } = request;
    const bundle = bundleOf(files);
    const run = { method, bundle, signal, inTurn: pLimit(CHECKS_AT_ONCE) };
    return pLimit(CONCEPTS_AT_ONCE).map(pathsToCheck(bundle, only), async (path) => {
      const untouched = { path, stamped: false, receiptId: null, claims: [] };
      try {
        const concept = bundle.concept(path);
        if (concept instanceof InvalidConcept) throw concept;
        if (!concept.exemption) return await this.report(writeFor(write, path), run, concept, all);
        return { ...untouched, outcome: 'skipped', verdict: null, detail: concept.exemption };
      } catch (error) {
        if (!(error instanceof InvalidConcept)) throw error;
        return { ...untouched, outcome: 'invalid', verdict: 'NOT_CHECKED', detail: error.message };
      }
    });
  }

  private async report(
    write: Write,
    run: Run,
    concept: Concept,
    again: boolean,
  ): Promise<ConceptReport> {
    const { method } = run;
    const { results, records } = await this.standing(run.bundle, concept);
    const last = records[method];
    const { findings, latest } =
      last?.facts.complete && !again
        ? { findings: await this.recalled(write, last), latest: undefined }
        : await this.check(write, run, concept);

    const stamps = stampsFor(latest ? { ...results, [method]: latest.result } : results);
    const text = rewrite(concept, stamps, latest);
    const stamped = stamps.some((stamp) => stamp.method === method);
    const overruled = findings.verdict === 'SUPPORTED' && !stamped;
    return {
      path: concept.path,
      ...findings,
      detail: findings.detail + (overruled ? ' No stamp: the other command contradicts it.' : ''),
      claims: inFile(concept, findings.claims),
      stamped,
      text: text === concept.text ? undefined : text,
    };
  }

  /**
   * The results that a file's stamps may rest on, and the records of those that this log bears out.
   * One that it does not may be another log's, so it keeps a stamp that it has, but earns none.
   */
  private async standing(bundle: Bundle, concept: Concept) {
    const claimed = currentResults(bundle, concept, Date.now());
    const results: Results = {};
    const records: Partial<Record<OkfMethod, Checked>> = {};
    for (const method of okfMethod.options) {
      const result = claimed[method];
      if (!result) continue;
      const [record] = await this.store.stream<ConceptEvent>(streamOf.concept(result.receipt), {
        contentOf: ['concept.checked'],
      });
      if (record && bearsOut(record, method, result)) records[method] = record;
      const hasStamp = stampsIn(concept).some(({ receipt }) => receipt === result.receipt);
      if (records[method] || hasStamp || result.verdict !== 'supported') results[method] = result;
    }
    return { results, records };
  }

  private async recalled({ caller }: Write, record: Checked): Promise<Findings> {
    const readable = (await this.access.mayRead(caller, record)) ? record.content : null;
    const since = `Unchanged since ${record.at}.`;
    return {
      outcome: 'unchanged',
      verdict: record.facts.verdict,
      detail: readable ? `${tallyOf(readable.value.claims)} ${since}` : since,
      receiptId: record.id,
      claims: readable?.value.claims ?? [],
    };
  }

  private async check(
    write: Write,
    run: Run,
    concept: Concept,
  ): Promise<{ findings: Findings; latest?: NewResult }> {
    try {
      const { record } = await this.writes.run(new CheckConcept(write, { ...run, concept }));
      const latest = resultIn(record);
      const { claims } = latest;
      const outcome = { outcome: 'checked', verdict: record.facts.verdict } as const;
      return {
        latest,
        findings: { ...outcome, detail: tallyOf(claims), receiptId: record.id, claims },
      };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      const outcome = { outcome: 'interrupted', verdict: 'NOT_CHECKED' } as const;
      return {
        findings: { ...outcome, detail: error.message, receiptId: null, claims: error.claims },
      };
    }
  }
}
