import { badInput } from '../../store/index.js';
import type { Lesson } from './lesson.js';

export const MODES = ['delegate', 'learn'] as const;
export type Mode = (typeof MODES)[number];

export interface Job {
  id: string;
  mode: Mode;
  statement: string;
  /** The person's own try at the work in hand. A check's outcome ends that piece of work. */
  attempt?: string;
  /** The probe that has been started, during which nothing is shown. */
  probing?: string;
}

/** A check judges the agent's turns. A probe judges the person, unaided. */
export interface Ruler {
  id: string;
  kind: 'check' | 'probe';
  job: string;
  command: string;
  /** Absent once it has been carried: it then runs from the working folder. */
  tree?: string;
}

export interface Loop {
  format: 1;
  jobs: Job[];
  rulers: Ruler[];
  lessons: Lesson[];
}

export function jobIn({ jobs }: Loop, id: string): Job {
  const job = jobs.find((each) => each.id === id);
  if (job) return job;
  throw badInput(`there is no job ${id}: create it with counterfoil learn job add`);
}

export function rulerIn({ rulers }: Loop, kind: Ruler['kind'], id: string, job?: string): Ruler {
  const ruler = rulers.find((each) => each.kind === kind && each.id === id);
  if (!ruler)
    throw badInput(`there is no ${kind} ${id}: add it with counterfoil learn ${kind} add`);
  if (job !== undefined && ruler.job !== job)
    throw badInput(`the ${kind} ${id} belongs to the job ${ruler.job}, not ${job}`);
  return ruler;
}

export function lessonIn({ lessons }: Loop, id: number): Lesson {
  const lesson = lessons.find((each) => each.id === id);
  if (lesson) return lesson;
  throw badInput(`there is no lesson ${id}`);
}
