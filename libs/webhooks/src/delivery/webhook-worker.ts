import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { Ledger } from '#ledger';
import { LOGGER, repeatEvery, type Repeating } from '#platform';
import { Chores } from './chores.js';
import { Courier } from './courier.js';
import { Dispatcher } from './dispatcher.js';

/** How soon another node's records, and retries that fall due, are noticed. */
const POLL_MS = 200;
/** Lets commits gather, so that a busy log is dispatched in large steps. */
const GATHER_MS = 25;

@Injectable()
export class WebhookWorker {
  constructor(
    private readonly ledger: Ledger,
    private readonly dispatcher: Dispatcher,
    private readonly chores: Chores,
    private readonly courier: Courier,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  /** Starts delivering, beside any number of other workers. Returns how to stop. */
  start(): () => Promise<void> {
    const { commits } = this.ledger;
    const repeat = (task: string, run: () => Promise<void>) =>
      repeatEvery(POLL_MS, this.logger.child({ task }), run);

    const sending = repeat('webhook sending', () => this.courier.round());
    const choring: Repeating = repeat('webhook chores', async () => {
      if (!(await this.chores.step())) return;
      choring.wake();
      sending.wake();
    });
    const dispatching: Repeating = repeat('webhook dispatch', async () => {
      const { hasRoutes, hasNews, isBehind } = await this.dispatcher.step();
      // With no endpoint, a commit has nobody to tell.
      commits.off('commit', dispatch);
      if (hasRoutes) commits.on('commit', dispatch);
      if (hasNews) sending.wake();
      if (isBehind) dispatch();
      else if (hasRoutes) await sleep(GATHER_MS);
    });
    const dispatch = () => dispatching.wake();
    this.courier.answers.on('answer', () => sending.wake());

    return async () => {
      await Promise.all([dispatching, choring, sending].map((task) => task.stop()));
      commits.off('commit', dispatch);
      await this.courier.stop();
    };
  }
}
