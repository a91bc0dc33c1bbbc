import { excerptSource, judge, vetOrder } from '#verifiers';

/** What a sandbox can be asked to do. Arguments and answers travel as JSON. */
export const jobs = { judge, vetOrder, excerptSource };

export type JobName = keyof typeof jobs;
export type Arguments<Name extends JobName> = Parameters<(typeof jobs)[Name]>;
export type Answer<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;

export interface Job<Name extends JobName = JobName> {
  name: Name;
  args: Arguments<Name>;
  /** Processor time, which unlike the clock does not depend on how busy the machine is. */
  cpuLimitMs: number;
}

export interface Reply<Name extends JobName = JobName> {
  answer: Answer<Name>;
  /** What the process still holds, which would count against its next job. */
  memoryBytes: number;
}

export const perform = <Name extends JobName>({ name, args }: Job<Name>) =>
  (jobs[name] as (...given: unknown[]) => Promise<Answer<Name>>)(...args);
