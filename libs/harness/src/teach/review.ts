import { DAY_MS, type Lesson } from '../learn/index.js';

const GAPS_IN_DAYS = [1, 3, 7, 14];
const WORDS = new Intl.Segmenter('en', { granularity: 'word' });

const folded = (word: string) => word.trim().normalize('NFKC').toLowerCase();

/** The lesson with its longest word cut out, wherever that stands. */
export function blankOf({ text }: Pick<Lesson, 'text'>): { question: string; answer: string } {
  const pieces = [...WORDS.segment(text)];
  const words = pieces.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  const answer = words.toSorted((a, b) => b.length - a.length)[0] ?? text;
  const cut = pieces.map(({ segment }) => (folded(segment) === folded(answer) ? '_____' : segment));
  return { question: words.length > 0 ? cut.join('') : '_____', answer };
}

export const isDue = ({ review }: Lesson, now: Date) =>
  review === undefined || Date.parse(review.dueAt) <= now.getTime();

/** A right answer lengthens the gap to the next review, and a wrong one starts again at a day. */
export function grade(lesson: Lesson, given: string, now: Date) {
  const right = folded(given) === folded(blankOf(lesson).answer);
  const streak = right ? (lesson.review?.streak ?? 0) + 1 : 0;
  const days = GAPS_IN_DAYS[Math.min(streak, GAPS_IN_DAYS.length - 1)] ?? 1;
  return {
    right,
    review: { streak, dueAt: new Date(now.getTime() + days * DAY_MS).toISOString() },
  };
}
