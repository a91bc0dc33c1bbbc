import { demandGrammar } from '../consent/index.js';
import { changeLoop, jobIn, readLoop, rulerIn, type Job, type Ruler } from '../learn/index.js';
import { demandName, demandText, HarnessError, Journal, type Store } from '../store/index.js';

export const MAX_PROSE_LENGTH = 4000;

export function addJob(store: Store, job: Pick<Job, 'id' | 'mode' | 'statement'>): Promise<void> {
  demandName(job.id, "a job's name");
  demandText(job.statement, "the job's statement", MAX_PROSE_LENGTH);
  return changeLoop(store, ({ jobs }) => {
    if (jobs.some(({ id }) => id === job.id)) throw new HarnessError(`the job ${job.id} exists`);
    jobs.push(job);
  });
}

export const changeJob = (store: Store, id: string, change: Partial<Job>): Promise<Job> =>
  changeLoop(store, (loop) => Object.assign(jobIn(loop, id), change));

export function recordAttempt(store: Store, job: string, attempt: string): Promise<Job> {
  demandText(attempt, 'the attempt', MAX_PROSE_LENGTH);
  return changeJob(store, job, { attempt });
}

/** An id keeps its command for good, or an easier one could be put in its place. */
export function addRuler(store: Store, ruler: Ruler): Promise<void> {
  demandName(ruler.id, `a ${ruler.kind}'s id`);
  demandGrammar(ruler.command);
  return changeLoop(store, (loop) => {
    jobIn(loop, ruler.job);
    if (loop.rulers.some(({ id, kind }) => id === ruler.id && kind === ruler.kind))
      throw new HarnessError(`the ${ruler.kind} ${ruler.id} exists: give this one another id`);
    loop.rulers.push(ruler);
  });
}

export function startProbe(store: Store, id: string): Promise<Job> {
  return changeLoop(store, (loop) =>
    Object.assign(jobIn(loop, rulerIn(loop, 'probe', id).job), { probing: id }),
  );
}

export const OWN_OUTCOMES = ['pass', 'fail', 'unsure'] as const;

export interface OwnWord {
  job: string;
  outcome: (typeof OWN_OUTCOMES)[number];
  note?: string;
}

/** The agent's account of its own turn. It has a file of its own, which nothing in the loop reads. */
export async function recordOwnWord(store: Store, word: OwnWord): Promise<void> {
  jobIn(readLoop(store), word.job);
  if (word.note !== undefined) demandText(word.note, 'the note', MAX_PROSE_LENGTH);
  await new Journal(store, 'self-grades.jsonl').append(() => ({
    at: new Date().toISOString(),
    ...word,
  }));
}
