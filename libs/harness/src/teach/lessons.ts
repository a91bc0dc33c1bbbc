import {
  BUDGET,
  changeLoop,
  decideMove,
  historyOf,
  isLive,
  jobIn,
  lessonIn,
  promptOf,
  readLoop,
  rulerIn,
  tokensIn,
  withholding,
  type Lesson,
  type Loop,
  type Move,
} from '../learn/index.js';
import { badInput, demandText, HarnessError, type Store } from '../store/index.js';
import { confirmAtTerminal } from '../terminal/index.js';
import { MAX_PROSE_LENGTH } from './jobs.js';
import { blankOf, grade, isDue } from './review.js';

type Correction = Pick<Lesson, 'job' | 'check' | 'text' | 'credit' | 'derivedFrom'>;

export function correct(store: Store, correction: Correction): Promise<Lesson> {
  demandText(correction.text, 'the correction', MAX_PROSE_LENGTH);
  if (tokensIn(promptOf([correction])) > BUDGET.tokens)
    throw badInput(`the correction could never fit a turn's ${BUDGET.tokens} tokens: shorten it`);
  return changeLoop(store, (loop) => {
    jobIn(loop, correction.job);
    if (correction.check !== undefined) rulerIn(loop, 'check', correction.check, correction.job);
    const id = (loop.lessons.at(-1)?.id ?? 0) + 1;
    const lesson: Lesson = { id, at: new Date().toISOString(), ...correction, state: 'candidate' };
    loop.lessons.push(lesson);
    return lesson;
  });
}

function moveIn(loop: Loop, id: number, move: Move): Lesson {
  const lesson = lessonIn(loop, id);
  const decision = decideMove(lesson, move, new Date());
  if (!decision.ok) throw new HarnessError(`lesson ${id} ${decision.refusal}`);
  return Object.assign(lesson, decision.change);
}

export async function moveLesson(store: Store, id: number, move: Move): Promise<Lesson> {
  if (move === 'reaccept') {
    const loop = readLoop(store);
    const { text, retiredBecause } = lessonIn(loop, id);
    // Tried on this copy first, so that nobody is asked about what would be refused.
    moveIn(loop, id, move);
    const why = retiredBecause ? `It was retired because ${retiredBecause}.` : 'It has expired.';
    await confirmAtTerminal('bring this lesson back', [JSON.stringify(text), why], String(id));
  }
  return changeLoop(store, (loop) => moveIn(loop, id, move));
}

const reviewable = (loop: Loop, lesson: Lesson, now: Date) =>
  isLive(lesson, now) && isDue(lesson, now) && !withholding(jobIn(loop, lesson.job));

/** A question shows most of its lesson, so it is withheld whenever the lesson is. */
export function dueQuestions(store: Store, job?: string): { lesson: number; question: string }[] {
  const [loop, now] = [readLoop(store), new Date()];
  const withheld = job === undefined ? undefined : withholding(jobIn(loop, job));
  if (withheld) throw new HarnessError(withheld);
  return loop.lessons
    .filter((lesson) => lesson.job === (job ?? lesson.job) && reviewable(loop, lesson, now))
    .map((lesson) => ({ lesson: lesson.id, question: blankOf(lesson).question }));
}

/** Each question counts once until it is due again, since answering shows the word. */
export function answerQuestion(store: Store, id: number, given: string) {
  return changeLoop(store, async (loop) => {
    const [lesson, now] = [lessonIn(loop, id), new Date()];
    if (!reviewable(loop, lesson, now)) throw new HarnessError(`lesson ${id} is not up for review`);
    const { right, review } = grade(lesson, given, now);
    lesson.review = review;
    const at = now.toISOString();
    await historyOf(store).append(() => ({
      type: 'review',
      at,
      job: lesson.job,
      lesson: id,
      right,
    }));
    return { lesson: id, right, answer: blankOf(lesson).answer, dueAt: review.dueAt };
  });
}
