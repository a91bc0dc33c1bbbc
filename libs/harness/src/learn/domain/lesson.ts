export const LESSON_STATES = ['candidate', 'accepted', 'declined', 'held', 'retired'] as const;
export type LessonStatus = (typeof LESSON_STATES)[number] | 'expired';

export interface Lesson {
  id: number;
  at: string;
  job: string;
  /** The one check on whose turns it is shown. */
  check?: string;
  /** The person's correction, verbatim. */
  text: string;
  state: (typeof LESSON_STATES)[number];
  acceptedAt?: string;
  retiredBecause?: string;
  /** Who prompted the correction. It is no taint. */
  credit?: string;
  /** Where the words came from, if they are not the person's own. */
  derivedFrom?: string;
  /** How many reviews in a row were right, and when the next is due. */
  review?: { streak: number; dueAt: string };
}

export const DAY_MS = 24 * 60 * 60 * 1000;
const LIFE_MS = 30 * DAY_MS;
export const BUDGET = { lessons: 5, tokens: 400 };

export function statusOf({ state, acceptedAt }: Lesson, now: Date): LessonStatus {
  if (state !== 'accepted') return state;
  // Put so that an invalid date has expired.
  return now.getTime() < Date.parse(acceptedAt ?? '') + LIFE_MS ? 'accepted' : 'expired';
}

export const isLive = (lesson: Lesson, now: Date) =>
  statusOf(lesson, now) === 'accepted' && lesson.derivedFrom === undefined;

/** Each move, with where it may start. Only `reaccept` leads back from retired or expired. */
const MOVES = {
  accept: { from: ['candidate', 'held'], to: 'accepted' },
  hold: { from: ['candidate', 'accepted'], to: 'held' },
  decline: { from: ['candidate', 'accepted', 'held', 'retired', 'expired'], to: 'declined' },
  reaccept: { from: ['retired', 'expired'], to: 'accepted' },
} satisfies Record<string, { from: LessonStatus[]; to: Lesson['state'] }>;
export type Move = keyof typeof MOVES;

export function decideMove(
  lesson: Lesson,
  move: Move,
  now: Date,
): { ok: true; change: Partial<Lesson> } | { ok: false; refusal: string } {
  const { from, to } = MOVES[move];
  const status = statusOf(lesson, now);
  if (to === 'accepted' && lesson.derivedFrom !== undefined)
    return { ok: false, refusal: 'came from an untrusted source: write it in your own words' };
  if (status === to && move !== 'reaccept') return { ok: true, change: {} };
  if (!from.some((each) => each === status)) {
    const isLapsed = status === 'retired' || status === 'expired';
    return {
      ok: false,
      refusal: `is ${status}${isLapsed ? ': see counterfoil learn reaccept' : ''}`,
    };
  }
  const acceptance = { acceptedAt: now.toISOString(), retiredBecause: undefined };
  return { ok: true, change: { state: to, ...(to === 'accepted' && acceptance) } };
}

/** Models count differently. Three bytes to a token errs on the high side for ordinary prose. */
export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / 3);

const HEADING = "The operator's lessons for this job:\n";

export const promptOf = (lessons: Pick<Lesson, 'text'>[]) =>
  lessons.length === 0 ? '' : HEADING + lessons.map(({ text }) => `- ${text}\n`).join('');

/** As many as fit the budget: first those for the turn's own check, and of each kind the newest. */
export function chooseLessons(live: Lesson[], check: string | undefined): Lesson[] {
  const newestFirst = live.toReversed();
  const ranked = [
    ...newestFirst.filter((lesson) => check !== undefined && lesson.check === check),
    ...newestFirst.filter((lesson) => lesson.check === undefined),
  ];
  const chosen: Lesson[] = [];
  for (const lesson of ranked) {
    if (chosen.length === BUDGET.lessons) break;
    if (tokensIn(promptOf([...chosen, lesson])) <= BUDGET.tokens) chosen.push(lesson);
  }
  return chosen;
}
