import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { withinQuota } from '#agents';
import {
  Ledger,
  newId,
  Streams,
  WriteCommand,
  type Appended,
  type Draft,
  type LogEvent,
} from '#ledger';
import { fieldProblem, Problem } from '#platform';
import { streamOf, type TrackRequest } from '#schemas';
import { subjectOf } from '../domain/tracked-claim.js';
import { CheckQueue } from '../queue/check-queue.js';
import { Subjects } from '../subjects.js';
import { nextCheckOf, TrackedClaims } from './tracked-claims.js';

const MIN_AGENT_SECONDS = 3600;
const MAX_PER_AGENT = 25;

export class TrackClaim extends WriteCommand<LogEvent, TrackRequest> {
  override readonly actsFirst = true;
}

@CommandHandler(TrackClaim)
export class TrackClaimHandler implements ICommandHandler<TrackClaim> {
  constructor(
    private readonly ledger: Ledger,
    private readonly subjects: Subjects,
    private readonly claims: TrackedClaims,
    private readonly queue: CheckQueue,
  ) {}

  async execute({
    write,
    body: { agentId: named, everySeconds, ...content },
  }: TrackClaim): Promise<Appended> {
    const agentId = await this.subjects.of(write.caller, named);
    const ownId = write.caller.role === 'agent' ? write.caller.agentId : undefined;
    if (ownId && everySeconds < MIN_AGENT_SECONDS) {
      const fault = `must be at least ${MIN_AGENT_SECONDS} for an agent's key`;
      throw fieldProblem(400, 'invalid_field', 'everySeconds', fault);
    }
    // Asked before the check is counted as well, so that an agent at its limit spends nothing.
    if (ownId) await this.nextPlace(ownId);
    await this.queue.admit(write, agentId, content);
    const id = newId();
    const [stream, facts] = [streamOf.trackedClaim(id), { agentId, everySeconds }];
    const drafts: Draft[] = [
      { id, type: 'claim.tracked', stream, expectedVersion: 0, facts, content },
      ...nextCheckOf({ id, agentId, version: 1 }, content),
    ];
    if (!ownId) return this.ledger.append(write, drafts);
    return withinQuota(
      () => this.nextPlace(ownId),
      (place) => this.ledger.append(write, drafts, [place]),
    );
  }

  private async nextPlace(agentId: string): Promise<unknown[]> {
    const { tracked, newest } = await this.claims.heldBy(agentId);
    if (tracked < MAX_PER_AGENT) return ['tracked claim', agentId, newest];
    const detail = `An agent is limited to ${MAX_PER_AGENT} tracked claims. Stop one first.`;
    throw new Problem(409, 'too_many_tracked_claims', detail);
  }
}

export class UntrackClaim extends WriteCommand<LogEvent, { id: string }> {}

@CommandHandler(UntrackClaim)
export class UntrackClaimHandler implements ICommandHandler<UntrackClaim> {
  constructor(
    private readonly ledger: Ledger,
    private readonly streams: Streams,
    private readonly claims: TrackedClaims,
  ) {}

  async execute({ write, body: { id } }: UntrackClaim): Promise<Appended> {
    const claim = await this.claims.get(id);
    if (write.caller.role === 'agent' && write.caller.agentId !== claim.agentId)
      throw new Problem(403, 'not_your_claim', 'Only its agent or the operator can stop this.');
    const [type, stream] = ['claim.untracked', streamOf.trackedClaim(id)];
    if (claim.status === 'stopped') return this.streams.earlier(stream, type);
    return this.ledger.append(write, [{ type, stream, facts: subjectOf(claim), content: {} }]);
  }
}
