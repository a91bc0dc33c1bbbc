import { setMaxListeners } from 'node:events';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { Outbox, Streams, SYSTEM, type Aggregate, type Duty } from '#ledger';
import {
  CONFIG,
  Database,
  isDatabaseOutage,
  LOGGER,
  Problem,
  STOPPING,
  type Config,
} from '#platform';
import type { EvidenceCheck } from '#schemas';
import { missingFor, type Remember } from '#verifiers';
import { Checker, unrun } from '../checker.js';
import { DailyCaps, type Payer } from '../daily-caps.js';
import { Documents } from '../documents/documents.js';
import {
  decideStep,
  decideVerdict,
  evolve,
  unrequested,
  type CheckStreamEvent,
  type QueuedCheck,
} from '../domain/queued-check.js';
import { queueView } from './queue.view.js';

/** Across all nodes. Each check makes several requests at once, and providers limit them per second. */
const MAX_RUNNING = 8;

const checkAggregate: Aggregate<QueuedCheck, CheckStreamEvent, never> = {
  kind: 'check',
  initial: unrequested,
  evolve,
  refusals: {},
};

/** Runs evidence checks. Each step is a record, so one that is cut short goes on where it stopped. */
@Injectable()
export class CheckQueue implements Duty {
  readonly kind = 'evidence';
  readonly view = queueView;

  constructor(
    private readonly streams: Streams,
    private readonly checker: Checker,
    private readonly caps: DailyCaps,
    private readonly documents: Documents,
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(STOPPING) private readonly stopping: AbortSignal,
    outbox: Outbox,
  ) {
    outbox.add(this);
  }

  /** To be called before checks are requested: it refuses those that may not run, and counts the rest. */
  async admit(
    payer: Payer,
    agentId: string | null,
    { sources }: Pick<EvidenceCheck, 'sources'>,
    checks = 1,
  ): Promise<void> {
    if (sources?.includes('documents') && !(await this.documents.maySearch(payer.actor, agentId))) {
      const detail = "sources: the operator's documents are searched only for agents granted that";
      throw new Problem(403, 'documents_not_granted', detail, { field: 'sources' });
    }
    if (!missingFor({ method: 'evidence', sources }, this.config))
      await this.caps.spend(payer, checks);
  }

  owed(): Promise<{ subject: string }[]> {
    return this.database.query('SELECT id AS subject FROM queued_checks ORDER BY idx LIMIT $1', [
      MAX_RUNNING,
    ]);
  }

  async run(id: string): Promise<void> {
    const contentOf = ['check.requested', 'check.progressed'];
    const { state } = await this.streams.load(checkAggregate, id, { contentOf });
    const { request, steps, finished } = state;
    if (!request || finished || this.stopping.aborted) return;
    const input = request.content?.value.input ?? { method: 'evidence', text: '' };

    const remember: Remember = async (step, run, statusOf) => {
      const known = steps[step]?.outcome as Awaited<ReturnType<typeof run>> | undefined;
      if (known) return known;
      const outcome = await run();
      const progress = { step, status: statusOf(outcome), outcome };
      await this.streams.decide(SYSTEM, checkAggregate, id, (now) => decideStep(now, progress));
      return outcome;
    };
    // Asked again, since a grant can be withdrawn while a check waits.
    const maySearch = () => this.documents.maySearch(request.actor, request.facts.agentId);
    const searchDocuments = async (claim: string, entities: string[]) =>
      (await maySearch()) ? this.documents.search(claim, entities) : [];
    // It was counted when it was requested.
    const admit = () => Promise.resolve();

    // A signal of its own, since each request leaves a listener on the one that it is given.
    const job = new AbortController();
    const stop = () => job.abort();
    setMaxListeners(0, job.signal);
    this.stopping.addEventListener('abort', stop);
    const checked = await this.checker
      .run({ input }, {}, { admit, remember, searchDocuments, signal: job.signal })
      .then((result) => (job.signal.aborted ? null : result))
      .catch((err: unknown) => {
        if (job.signal.aborted) return null;
        if (err instanceof Problem || isDatabaseOutage(err)) throw err;
        // Tried again without end, it would pay for the same step each time.
        this.logger.error({ err, checkId: id }, 'a check could not be run');
        return unrun({ input });
      })
      .finally(() => {
        stop();
        this.stopping.removeEventListener('abort', stop);
      });
    if (checked)
      await this.streams.decide(SYSTEM, checkAggregate, id, (now) => decideVerdict(now, checked));
  }
}
