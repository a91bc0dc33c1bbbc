import { randomBytes } from 'node:crypto';
import { Inject } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { LimitFunction } from 'p-limit';
import { Checks } from '#checks';
import { InvalidConcept, sealOf, type Bundle, type Concept } from '#concepts';
import { Ledger, newId, WriteCommand, type Appended } from '#ledger';
import { CONFIG, Problem, type Config } from '#platform';
import {
  checkLimits,
  isOutage,
  OUTAGE_REASON,
  streamOf,
  type ConceptClaim,
  type ConceptEvent,
  type OkfMethod,
  type QuoteSource,
} from '#schemas';
import { readCitedSource } from './cited-source.js';
import { statementsOf, type Statement } from './domain/claims.js';
import { findingOf, unchecked, verdictOf, type Finding } from './domain/outcome.js';

/** What the concepts of one request share. */
export interface Run {
  method: OkfMethod;
  bundle: Bundle;
  /** Aborted when the caller has gone, so that no more is spent on it. */
  signal: AbortSignal;
  inTurn: LimitFunction;
}

export class CheckConcept extends WriteCommand<ConceptEvent, Run & { concept: Concept }> {
  override readonly actsFirst = true;
}

/** The checks could not all run, which says nothing of the concept, so no result is recorded. */
export class Interrupted extends Error {
  constructor(readonly claims: ConceptClaim[]) {
    super(claims.find(({ reason }) => reason === OUTAGE_REASON)?.detail);
  }
}

/** Each check's record holds the whole of its source. */
const MAX_RECORDED_SOURCE_LENGTH = 64 * 1024 * 1024;
const UNREACHABLE = 'source_unreachable';

@CommandHandler(CheckConcept)
export class CheckConceptHandler implements ICommandHandler<CheckConcept> {
  constructor(
    private readonly ledger: Ledger,
    private readonly checks: Checks,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async execute(command: CheckConcept): Promise<Appended<ConceptEvent>> {
    const { method, bundle, concept } = command.body;
    const bySource = new Map<string | undefined, Statement[]>();
    for (const statement of statementsOf(concept, method)) {
      bySource.set(statement.source, [...(bySource.get(statement.source) ?? []), statement]);
    }
    const claims: ConceptClaim[] = [];
    // One source is held at a time: a concept may cite hundreds.
    for (const [id, statements] of bySource) {
      claims.push(...(await this.judgeAll(command, id, statements)));
    }
    claims.sort((a, b) => a.line - b.line);

    const verdict = verdictOf(claims);
    const reasons = new Set(claims.map(({ reason }) => reason));
    if (reasons.has(OUTAGE_REASON) && verdict !== 'CONTRADICTED') throw new Interrupted(claims);
    const complete = !reasons.has(OUTAGE_REASON) && !reasons.has(UNREACHABLE);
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
  ): Promise<ConceptClaim[]> {
    const { bundle, concept, signal, inTurn } = command.body;
    const reach = { allowPrivate: this.config.allowPrivateUrls, signal };
    const cited =
      sourceId === undefined ? undefined : await readCitedSource(bundle, concept, sourceId, reach);
    const size = cited && 'content' in cited ? Object.values(cited.content).join().length : 0;
    if (size * statements.length > MAX_RECORDED_SOURCE_LENGTH) {
      throw new InvalidConcept(
        `Its ${statements.length} citations of [^${sourceId}], times that source's size, pass the limit of 64 MiB.`,
      );
    }
    const judge = async (statement: Statement): Promise<Finding> => {
      if (!cited) return inTurn(() => this.judge(command, statement));
      if ('unreadable' in cited) {
        return unchecked(cited.passing ? UNREACHABLE : 'unverifiable', cited.unreadable);
      }
      const finding = await inTurn(() => this.judge(command, statement, cited.content));
      return { ...finding, sources: [cited.resource] };
    };
    return Promise.all(
      statements.map(async (statement) => {
        const { text, line, source } = statement;
        return { text, line, ...(source !== undefined && { source }), ...(await judge(statement)) };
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
      // A spent budget must not lose the concepts that were paid for already.
      if (error instanceof Problem) return unchecked(OUTAGE_REASON, error.message);
      throw error;
    }
  }
}
