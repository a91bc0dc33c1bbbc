import { randomBytes } from 'node:crypto';
import { Inject } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { LimitFunction } from 'p-limit';
import { Checks } from '#checks';
import { sealOf, type Bundle, type Concept } from '#concepts';
import { Ledger, newId, WriteCommand, type Appended } from '#ledger';
import { CONFIG, Problem, type Config } from '#platform';
import { sha256Hex } from '#proof';
import {
  checkLimits,
  isOutage,
  okfLimits,
  OUTAGE_REASON,
  streamOf,
  type ConceptEvent,
  type OkfMethod,
  type QuoteSource,
  type RecordedClaim,
} from '#schemas';
import { readCitedSource } from './cited-source.js';
import { ConceptParser } from './concept-parser.js';
import type { Allowance } from './domain/allowance.js';
import type { Statement } from './domain/claims.js';
import {
  findingOf,
  outageIn,
  unchecked,
  verdictOf,
  wasJudged,
  type Finding,
} from './domain/outcome.js';

/** What the concepts of one request share. */
export interface Run {
  method: OkfMethod;
  bundle: Bundle;
  /** Aborted when the caller has gone, so that no more is spent on it. */
  signal: AbortSignal;
  inTurn: LimitFunction;
  allowance: Allowance;
}

interface Job extends Run {
  concept: Concept;
  /** From the concept's last run. One that is still the same is not paid for again. */
  earlier: RecordedClaim[];
  /** Whether the concept has a complete result, which a run that breaks off must not replace. */
  isSettled: boolean;
}

export class CheckConcept extends WriteCommand<ConceptEvent, Job> {
  override readonly actsFirst = true;
}

/** There was no claim, or the checks could not run, which says nothing of the concept. No result is recorded. */
export class NoResult extends Error {
  constructor(
    readonly claims: RecordedClaim[],
    /** Why the checks were not begun, if they were not. */
    readonly refusal?: string,
  ) {
    super('the concept has no result');
  }
}

const TOO_MANY_RECORDS = `One request records ${okfLimits.request.records.toLocaleString('en-US')} claims and concepts at most. Send the rest again.`;
const TOO_MUCH_SOURCE =
  'One request records 64 MiB of sources at most, each once for each citation. Send the rest again.';
const UNREACHABLE = 'source_unreachable';

@CommandHandler(CheckConcept)
export class CheckConceptHandler implements ICommandHandler<CheckConcept> {
  constructor(
    private readonly ledger: Ledger,
    private readonly checks: Checks,
    private readonly parser: ConceptParser,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async execute(command: CheckConcept): Promise<Appended<ConceptEvent>> {
    const { method, bundle, concept, earlier, isSettled, allowance } = command.body;
    const made = await this.parser.statementsOf(concept, method);
    if (made.length === 0) throw new NoResult([]);
    if (!allowance.take('records', made.length + 1)) throw new NoResult([], TOO_MANY_RECORDS);
    const bySource = new Map<string | undefined, Statement[]>();
    for (const statement of made) {
      bySource.set(statement.source, [...(bySource.get(statement.source) ?? []), statement]);
    }
    const claims: RecordedClaim[] = [];
    // One source is held at a time: a concept may cite hundreds.
    for (const [id, statements] of bySource) {
      claims.push(...(await this.judgeAll(command, id, statements)));
    }
    claims.sort((a, b) => a.line - b.line);

    const verdict = verdictOf(claims);
    const known = new Set(earlier.map(({ checkId }) => checkId));
    // What was judged is kept, so that a concept larger than a day's budget gets done in the end.
    const isWorthKeeping =
      verdict === 'CONTRADICTED' ||
      (!isSettled && claims.some((claim) => wasJudged(claim) && !known.has(claim.checkId)));
    const outage = outageIn(claims);
    if (outage && !isWorthKeeping) throw new NoResult(claims);
    const complete = !outage && claims.every(({ reason }) => reason !== UNREACHABLE);
    const [id, salt] = [newId(), randomBytes(16).toString('base64url')];
    return this.ledger.append<ConceptEvent>(command.write, [
      {
        id,
        type: 'concept.checked',
        stream: streamOf.concept(id),
        expectedVersion: 0,
        facts: { method, verdict, complete, sha256: sealOf(bundle, concept, method, salt) },
        content: { path: concept.path, salt, claims },
      },
    ]);
  }

  private async judgeAll(
    command: CheckConcept,
    sourceId: string | undefined,
    statements: Statement[],
  ): Promise<RecordedClaim[]> {
    const { bundle, concept, earlier, signal, inTurn, allowance } = command.body;
    const reach = { allowPrivate: this.config.allowPrivateUrls, signal, allowance };
    const cited =
      sourceId === undefined ? undefined : await readCitedSource(bundle, concept, sourceId, reach);
    const evidence = cited && 'content' in cited ? JSON.stringify(cited) : '';
    const { staleAfter = Infinity } = concept;
    const setting = [sha256Hex(evidence), staleAfter, staleAfter <= Date.now()];

    const judge = async (statement: Statement): Promise<Finding> => {
      if (!cited) return inTurn(() => this.judge(command, statement));
      if ('unreadable' in cited) {
        return unchecked(cited.passing ? UNREACHABLE : 'unverifiable', cited.unreadable);
      }
      if (!allowance.take('sourceLength', evidence.length))
        return unchecked(OUTAGE_REASON, TOO_MUCH_SOURCE);
      const finding = await inTurn(() => this.judge(command, statement, cited.content));
      return { ...finding, sources: [cited.resource] };
    };
    return Promise.all(
      statements.map(async (statement) => {
        const { text, context, line, source } = statement;
        const basis = sha256Hex(JSON.stringify([text, context, source, ...setting]));
        const same = earlier.find((claim) => claim.basis === basis && wasJudged(claim));
        const finding = same ?? (await judge(statement));
        return { ...finding, text, line, ...(source !== undefined && { source }), basis };
      }),
    );
  }

  private async judge(
    { write: { caller, actor }, body: { signal } }: CheckConcept,
    { text, context }: Statement,
    source?: QuoteSource,
  ): Promise<Finding> {
    signal.throwIfAborted();
    if (!text) return unchecked('no_claim', 'The citation follows no words in its paragraph.');
    if (text.length > checkLimits.claimLength) {
      return unchecked('too_long', `A claim is limited to ${checkLimits.claimLength} characters.`);
    }
    const input = source
      ? ({ method: 'citation', text, context, source } as const)
      : ({ method: 'evidence', text, context } as const);
    try {
      const { record } = await this.checks.runToEnd({ caller, actor }, input, { signal });
      const { id, facts, content } = record;
      if (!content) return unchecked('erased', 'The check was erased as it ended.');
      const finding = findingOf(id, { facts, content: content.value });
      const failed = isOutage({ verdict: facts.verdict, claims: content.value.claims });
      return failed ? { ...finding, reason: OUTAGE_REASON } : finding;
    } catch (error) {
      // A spent budget must not lose the claims that were paid for already.
      if (error instanceof Problem) return unchecked(OUTAGE_REASON, error.message);
      throw error;
    }
  }
}
