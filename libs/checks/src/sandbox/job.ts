/** What a sandbox can be asked to do. Arguments and answers travel as JSON. */
export type Jobs = Record<string, (...args: never[]) => unknown>;

export type Answer<All extends Jobs, Name extends keyof All> = Awaited<ReturnType<All[Name]>>;

export interface Job<All extends Jobs = Jobs, Name extends keyof All = keyof All> {
  name: Name;
  args: Parameters<All[Name]>;
  /** Processor time, which unlike the clock does not depend on how busy the machine is. */
  cpuLimitMs: number;
}

export interface Reply<Value = unknown> {
  answer: Value;
  /** What the process still holds, which would count against its next job. */
  memoryBytes: number;
}

export const perform = <All extends Jobs, Name extends keyof All>(
  jobs: All,
  { name, args }: Job<All, Name>,
) => Promise.resolve((jobs[name] as Jobs[string])(...args) as Answer<All, Name>);
