import { type ChildProcess, fork } from 'node:child_process';
import pLimit from 'p-limit';
import { unavailable } from '#platform';
import type { CheckBasis } from '#schemas';
import type { Answer, Job, Jobs, Reply } from './job.js';

const MAX_PROCESSES = 2;
const MAX_QUEUED = 256;
const IDLE_MS = 60_000;
const MAX_IDLE_BYTES = 256 * 1024 * 1024;
/** For a job that waits for ever without using the processor. */
const CLOCK_LIMIT_MS = 120_000;

export type Stopped = { stopped: NonNullable<CheckBasis['stopped']> };

/**
 * Runs jobs in child processes with limits on time and memory. Threads would not do: one that
 * runs out of memory can take the server with it.
 */
export class Sandbox<All extends Jobs> {
  private readonly limit = pLimit(MAX_PROCESSES);
  private readonly children = new Set<ChildProcess>();
  private readonly idle = new Map<ChildProcess, NodeJS.Timeout>();
  private closed = false;

  constructor(private readonly jobsModule: URL) {}

  run<Name extends keyof All>(job: Job<All, Name>): Promise<Answer<All, Name> | Stopped> {
    if (this.limit.pendingCount >= MAX_QUEUED)
      throw unavailable('overloaded', 'Too many checks are waiting. Nothing was recorded.');
    return this.limit(() => (this.closed ? { stopped: 'unavailable' } : this.exchange(job)));
  }

  close(): void {
    this.closed = true;
    for (const child of this.children) child.kill();
  }

  private exchange<Value>(job: object): Promise<Value | Stopped> {
    const child = this.take();
    return new Promise((resolve) => {
      const timer = setTimeout(() => child.kill('SIGKILL'), CLOCK_LIMIT_MS);
      const settle = (answer: Value | Stopped) => {
        clearTimeout(timer);
        child.off('message', onAnswer).off('close', onEnd);
        resolve(answer);
      };
      const onAnswer = ({ answer, memoryBytes }: Reply<Value>) => {
        if (memoryBytes > MAX_IDLE_BYTES) child.kill();
        else this.idle.set(child, setTimeout(() => this.retire(child), IDLE_MS).unref());
        settle(answer);
      };
      // The watchdog kills, and V8 aborts when its heap is full. Any other end is our own fault.
      const onEnd = (_code: unknown, signal: string | null) =>
        settle({
          stopped: signal === 'SIGKILL' || signal === 'SIGABRT' ? 'too_costly' : 'unavailable',
        });
      child.once('message', onAnswer).once('close', onEnd);
      if (child.connected) child.send(job);
    });
  }

  private take(): ChildProcess {
    for (const child of this.idle.keys()) {
      this.wake(child);
      return child;
    }
    // It is given none of the server's settings, which hold its secrets.
    const child = fork(new URL('child.js', import.meta.url), [this.jobsModule.href], {
      env: {},
      execArgv: ['--max-old-space-size=512'],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.children.add(child);
    return child
      .on('error', () => child.kill())
      .on('close', () => {
        this.wake(child);
        this.children.delete(child);
      });
  }

  private wake(child: ChildProcess): void {
    clearTimeout(this.idle.get(child));
    this.idle.delete(child);
  }

  private retire(child: ChildProcess): void {
    this.wake(child);
    child.kill();
  }
}
