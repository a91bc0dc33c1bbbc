import { randomUUID } from 'node:crypto';
import type { Store } from '../store/index.js';
import { chooseLessons, isLive, promptOf, tokensIn, type Lesson } from './domain/lesson.js';
import { jobIn, rulerIn, type Job } from './domain/loop.js';
import { historyOf, type Turn } from './history.js';
import { readLoop } from './loop-file.js';

export type TurnRequest = Pick<Turn, 'job' | 'check' | 'session' | 'model' | 'family'>;

export interface Injection {
  /** What to put before the model. */
  text: string;
  lessons: Pick<Lesson, 'id' | 'text'>[];
  loop_tokens: number;
  /** Why there is nothing. It quotes no lesson. */
  why?: string;
}

/** Why the person is to see no lesson of this job just now, if that is so. */
export function withholding({ id, mode, attempt, probing }: Job): string | undefined {
  if (probing !== undefined) return `the probe ${probing} has been started and not yet run`;
  if (mode === 'learn' && attempt === undefined)
    return `${id} is in learn mode: record your own try first, with counterfoil learn attempt`;
  return undefined;
}

/** Gives a turn its lessons, and records which it carried. */
export async function inject(store: Store, request: TurnRequest): Promise<Injection> {
  const loop = readLoop(store);
  const job = jobIn(loop, request.job);
  if (request.check !== undefined) rulerIn(loop, 'check', request.check, job.id);
  const now = new Date();
  const live = loop.lessons.filter((lesson) => lesson.job === job.id && isLive(lesson, now));
  const withheld = withholding(job);
  const chosen = withheld ? [] : chooseLessons(live, request.check);
  const text = promptOf(chosen);
  await historyOf(store).append(() => ({
    type: 'turn',
    id: randomUUID(),
    at: now.toISOString(),
    ...request,
    lessons: chosen.map(({ id }) => id),
    loopTokens: tokensIn(text),
  }));
  const otherwise =
    live.length === 0
      ? `${job.id} has no accepted lesson`
      : `each lesson of ${job.id} is scoped to a check that this turn does not name with --check`;
  return {
    text,
    lessons: chosen.map((lesson) => ({ id: lesson.id, text: lesson.text })),
    loop_tokens: tokensIn(text),
    why: chosen.length > 0 ? undefined : (withheld ?? otherwise),
  };
}
