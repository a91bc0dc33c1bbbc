import { Injectable } from '@nestjs/common';
import { Ledger, Outbox, SYSTEM, VersionConflict, type Draft, type Duty } from '#ledger';
import { Database, Problem } from '#platform';
import { streamOf, type TrackingEvent } from '#schemas';
import { afterSeconds, Checks, isVerdict } from '../checks.js';
import { CapReached } from '../daily-caps.js';
import { decideReading, subjectOf, type Tracked } from '../domain/tracked-claim.js';
import { CheckQueue } from '../queue/check-queue.js';
import { nextCheckOf, TrackedClaims } from './tracked-claims.js';
import { trackedView } from './tracked.view.js';

const inStreamOf = ({ id, version }: Tracked, events: TrackingEvent[]): Draft[] =>
  events.map((event, at) => ({
    ...event,
    stream: streamOf.trackedClaim(id),
    expectedVersion: version + at,
  }));

/** Queues each tracked claim's check when it is due, and records the reading when that has ended. */
@Injectable()
export class RecheckClaims implements Duty {
  readonly kind = 'tracked';
  readonly view = trackedView;

  constructor(
    private readonly claims: TrackedClaims,
    private readonly checks: Checks,
    private readonly queue: CheckQueue,
    private readonly ledger: Ledger,
    private readonly database: Database,
    outbox: Outbox,
  ) {
    outbox.add(this);
  }

  owed(limit: number): Promise<{ subject: string; step: string }[]> {
    return this.database.query(
      `SELECT id AS subject, state ->> 'version' AS step FROM tracked_claims
       WHERE due_at <= $1 ORDER BY due_at LIMIT $2`,
      [new Date(), limit],
    );
  }

  async run(id: string): Promise<void> {
    const claim = await this.claims.get(id);
    if (!claim.dueAt || Date.parse(claim.dueAt) > Date.now()) return;
    const drafts = await (claim.runningCheckId
      ? this.reading(claim, claim.runningCheckId)
      : this.nextCheck(claim));
    if (drafts.length === 0) return;
    await this.ledger.append(SYSTEM, drafts).catch((error: unknown) => {
      if (!(error instanceof VersionConflict)) throw error;
    });
  }

  private async reading(claim: Tracked, checkId: string): Promise<Draft[]> {
    const records = await this.checks.recordsOf(checkId, afterSeconds(0));
    const [verdict, end] = [records.find(isVerdict), records.at(-1)];
    if (!verdict || end?.type !== 'check.finished') return [];
    return inStreamOf(claim, decideReading(claim, verdict, end.facts.outage));
  }

  private async nextCheck(claim: Tracked): Promise<Draft[]> {
    const [begun] = await this.claims.beginningsOf([claim]);
    const facts = subjectOf(claim);
    const stop = inStreamOf(claim, [{ type: 'claim.untracked', facts, content: {} }]);
    if (!begun?.content) return stop;
    try {
      // Whoever began to track it pays for each check.
      await this.queue.admit(begun, claim.agentId, begun.content.value);
      return nextCheckOf(claim, begun.content.value);
    } catch (error) {
      if (error instanceof Problem && error.code === 'documents_not_granted') return stop;
      if (!(error instanceof CapReached)) throw error;
      const until = error.resetsAt;
      return inStreamOf(claim, [
        { type: 'claim.postponed', facts: { ...facts, until }, content: {} },
      ]);
    }
  }
}
