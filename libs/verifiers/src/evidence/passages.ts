import type { LaneTranscript, Passage } from '#schemas';
import { countOf } from '../models/faults.js';
import { instructs, scrub, union } from '../models/outgoing.js';
import { excerpt } from '../result.js';
import { piecesOf } from '../text/pieces.js';
import { mostRelevant } from '../text/words.js';
import type { Fetched } from './lanes/lane.js';

const MAX_PASSAGES = 9;
const MAX_PAGE_LENGTH = 60_000;
const PIECE_LENGTH = 900;
const PIECES_PER_PAGE = 2;
const MAX_URL_LENGTH = 2000;

/** Only a link that is safe to show, and no password with it. */
function webUrl(given: string | undefined): string | undefined {
  const url = URL.parse(given ?? '');
  if (!url || !/^https?:$/.test(url.protocol) || url.href.length > MAX_URL_LENGTH) return undefined;
  return Object.assign(url, { username: '', password: '' }).href;
}

/** Each request's first result, then each one's second, so that no query crowds out another. */
const interleaved = (lists: Passage[][]) =>
  lists
    .flatMap((list) => list.slice(0, MAX_PASSAGES).map((passage, rank) => ({ passage, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ passage }) => passage);

/** What a lane's judge is shown: the relevant part of each page, with no secrets and no instructions. */
export function prepare(
  fetched: Fetched[],
  claim: string,
): Pick<LaneTranscript, 'passages' | 'notes' | 'screened' | 'scrubbed' | 'costMicros'> {
  const kinds: string[][] = [];
  const clean = (text: string, limit: number) => {
    const scrubbed = scrub(excerpt(text, limit));
    kinds.push(scrubbed.kinds);
    return scrubbed.text.trim();
  };

  const passages: Passage[] = [];
  let screened = 0;
  for (const page of interleaved(fetched.map((each) => each.passages))) {
    if (passages.length === MAX_PASSAGES) break;
    const url = webUrl(page.url);
    const pieces = piecesOf(clean(page.text, MAX_PAGE_LENGTH), PIECE_LENGTH);
    const text = mostRelevant(pieces, claim, PIECES_PER_PAGE)
      .map((at, place, all) => (place && all[0] !== at - 1 ? '\n[…]\n' : '') + (pieces[at] ?? ''))
      .join('');
    const isRepeat = passages.some((kept) => kept.url === url && kept.text === text);
    if (!text || !(url ?? page.work) || isRepeat) continue;
    const [title, date] = [clean(page.title, 300), page.date && clean(page.date, 40)];
    const work = page.work && excerpt(page.work, MAX_URL_LENGTH);
    if (instructs([title, date, text].join('\n'))) screened++;
    else passages.push({ title, text, url, date, work });
  }
  const notes = fetched.flatMap((each) => each.notes ?? []).map((note) => clean(note, 1500));
  const costDollars = fetched.reduce((sum, each) => sum + (each.costDollars ?? 0), 0);
  return {
    passages,
    notes: notes.filter((note) => !instructs(note)),
    screened,
    scrubbed: union(...kinds),
    costMicros: countOf(costDollars * 1e6),
  };
}
