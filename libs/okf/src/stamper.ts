import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import {
  Bundle,
  currentResults,
  inLowerCase,
  InvalidConcept,
  resultOf,
  stampsFor,
  stampsIn,
  type BundleEntry,
  type Concept,
  type NewResult,
  type Result,
  type Results,
} from '#concepts';
import { ContentAccess, LogStore, reservationOf, Writes, type Recorded, type Write } from '#ledger';
import { excerpt, fieldProblem, VERSION, type Caller } from '#platform';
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
import { CheckConcept, NoResult, type Run } from './check-concept.js';
import { ConceptParser } from './concept-parser.js';
import { Allowance } from './domain/allowance.js';
import { outageIn, tallyOf, verdictOf } from './domain/outcome.js';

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
  claims.map((claim) => ({ ...claim, line: claim.line + linesBeforeBody, basis: undefined }));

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

function findingsOf(claims: ConceptClaim[], receiptId: string | null): Findings {
  const [verdict, outage] = [verdictOf(claims), outageIn(claims)];
  const outcome = outage && verdict === 'NOT_CHECKED' ? 'interrupted' : 'checked';
  const detail = tallyOf(claims) + (outage ? ` ${outage.detail}` : '');
  return { outcome, verdict, detail, receiptId, claims };
}

function recalled({ id, at, facts: { verdict }, content }: Checked): Findings {
  const claims = content?.value.claims;
  const detail = `${claims ? `${tallyOf(claims)} ` : ''}Unchanged since ${at}.`;
  return { outcome: 'unchanged', verdict, detail, receiptId: id, claims: claims ?? [] };
}

/** Checks the concepts that are due, and brings each file's stamps in line with its results. */
@Injectable()
export class Stamper {
  constructor(
    private readonly writes: Writes,
    private readonly store: LogStore,
    private readonly access: ContentAccess,
    private readonly parser: ConceptParser,
  ) {}

  stamp(write: Write, request: StampRequest, signal: AbortSignal): Promise<ConceptReport[]> {
    const { method, files, only, all = false } = request;
    const bundle = bundleOf(files);
    const run = {
      method,
      bundle,
      signal,
      inTurn: pLimit(CHECKS_AT_ONCE),
      allowance: new Allowance(),
    };
    return pLimit(CONCEPTS_AT_ONCE).map(pathsToCheck(bundle, only), async (path) => {
      const untouched = { path, stamped: false, receiptId: null, claims: [] };
      signal.throwIfAborted();
      try {
        const concept = await this.parser.open(bundle, path);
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
    const [results, records] = await this.standing(write, run, concept);
    const { record, confirmed } = records[method] ?? {};
    const settled = confirmed && record?.facts.complete ? record : undefined;
    const earlier =
      (!again && record?.facts.method === method && record.content?.value.claims) || [];
    const { findings, latest } =
      settled && !again
        ? { findings: recalled(settled), latest: undefined }
        : await this.check(
            new CheckConcept(write, { ...run, concept, earlier, isSettled: settled !== undefined }),
          );

    const stamps = stampsFor(latest ? { ...results, [method]: latest.result } : results);
    const text = await this.parser.rewrite(concept, stamps, latest);
    const stamped = !!(latest ?? confirmed) && stamps.some((stamp) => stamp.method === method);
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
   * The results that a file's stamps may rest on, and the records that it names. A result whose
   * receipt this log lacks may be another log's, so it keeps a stamp that it has, but earns none.
   */
  private async standing({ caller }: Write, { bundle, allowance }: Run, concept: Concept) {
    const current = currentResults(bundle, concept, Date.now());
    const results: Results = {};
    const records: Partial<Record<OkfMethod, { record?: Checked; confirmed: boolean }>> = {};
    for (const method of okfMethod.options) {
      const result = resultOf(concept, method);
      if (!result) continue;
      const record = await this.read(caller, result.receipt, allowance);
      const confirmed = !!current[method] && !!record && bearsOut(record, method, result);
      records[method] = { record, confirmed };
      const isForeign =
        !record && stampsIn(concept).some(({ receipt }) => receipt === result.receipt);
      if (current[method] && (confirmed || isForeign || result.verdict !== 'supported')) {
        results[method] = result;
      }
    }
    return [results, records] as const;
  }

  private async read(
    caller: Caller,
    receiptId: string,
    allowance: Allowance,
  ): Promise<Checked | undefined> {
    const [record] = await this.store.stream<ConceptEvent>(streamOf.concept(receiptId), {
      // Thousands of small files can each name a large record.
      contentOf: allowance.has('recalledLength') ? ['concept.checked'] : [],
    });
    allowance.spend('recalledLength', JSON.stringify(record?.content ?? '').length);
    if (!record || (await this.access.mayRead(caller, record))) return record;
    return { ...record, content: null };
  }

  private async check(command: CheckConcept): Promise<{ findings: Findings; latest?: NewResult }> {
    try {
      const { record } = await this.writes.run(command);
      const latest = resultIn(record);
      return { latest, findings: findingsOf(latest.claims, record.id) };
    } catch (error) {
      if (!(error instanceof NoResult)) throw error;
      const [findings, detail] = [findingsOf(error.claims, null), error.refusal];
      return { findings: detail ? { ...findings, outcome: 'interrupted', detail } : findings };
    }
  }
}
