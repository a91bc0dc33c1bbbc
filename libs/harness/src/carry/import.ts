import { isDeepStrictEqual } from 'node:util';
import { changeLocalPolicy, readLocalPolicy } from '../guard/index.js';
import { changeLoop, jobIn, readLoop, rulerIn, type Loop } from '../learn/index.js';
import { adoptNotes } from '../memory/index.js';
import {
  BLANK_PROFILE,
  changeSections,
  editSection,
  readProfile,
  SECTIONS,
} from '../profile/index.js';
import { badInput, HarnessError, type Store } from '../store/index.js';
import { parseBundle, type Cargo } from './bundle.js';

/** Adds what the loop lacks, and counts the lessons. One that is here keeps its state. */
function merge(loop: Loop, { jobs, rulers, lessons }: Cargo): number {
  for (const job of jobs) if (!loop.jobs.some(({ id }) => id === job.id)) loop.jobs.push(job);
  for (const ruler of rulers) {
    jobIn(loop, ruler.job);
    const own = loop.rulers.find(({ id, kind }) => id === ruler.id && kind === ruler.kind);
    if (!own) loop.rulers.push(ruler);
    else if (own.command !== ruler.command || own.job !== ruler.job)
      throw new HarnessError(
        `this store has another ${own.kind} named ${own.id}: nothing was imported`,
      );
  }
  const identityOf = ({ at, job, text }: Cargo['lessons'][number]) =>
    JSON.stringify([at, job, text]);
  const here = new Set(loop.lessons.map(identityOf));
  const fresh = lessons.filter((lesson) => !here.has(identityOf(lesson)));
  for (const lesson of fresh) {
    jobIn(loop, lesson.job);
    if (lesson.check !== undefined) rulerIn(loop, 'check', lesson.check, lesson.job);
    loop.lessons.push({ id: (loop.lessons.at(-1)?.id ?? 0) + 1, ...lesson });
  }
  return fresh.length;
}

/** A key's value is its newest, so one from the future would outrank all that are set here until then. */
function refuseFutureValues({ notes }: Cargo): void {
  const early = notes.find(({ key, at }) => key !== undefined && Date.parse(at) > Date.now());
  if (early)
    throw badInput(
      `the value of ${String(early.key)} is dated ${early.at}, in the future: check both machines' clocks`,
    );
}

/**
 * Adds to the store, and replaces the policy or a section of the profile only with `force`.
 * Importing the same file again adds nothing, so one that was interrupted can be run again.
 */
export async function importBundle(store: Store, text: string, force: boolean) {
  const carried = parseBundle(text);
  refuseFutureValues(carried);
  const ownPolicy = readLocalPolicy(store);
  // A trial, so that a file which is refused has changed nothing.
  merge(readLoop(store), carried);
  readProfile(store);
  for (const section of SECTIONS)
    editSection(BLANK_PROFILE, section, { text: carried.profile[section] ?? '' });

  const kept: string[] = [];
  const sections = await changeSections(store, SECTIONS, (own, section) => {
    const arriving = carried.profile[section];
    if (arriving === undefined || arriving === own.text) return undefined;
    if (own.text === '' || force) return { text: arriving, shared: false };
    kept.push(section);
    return undefined;
  });
  const isOtherPolicy = carried.policy && !isDeepStrictEqual(carried.policy, ownPolicy);
  const policy = isOtherPolicy && (!ownPolicy || force) ? carried.policy : undefined;
  if (policy) await changeLocalPolicy(store, policy);
  else if (isOtherPolicy) kept.push('policy');

  return {
    sections: sections.length,
    policy: policy !== undefined,
    lessons: await changeLoop(store, (loop) => merge(loop, carried)),
    notes: await adoptNotes(store, carried.notes),
    kept,
  };
}
