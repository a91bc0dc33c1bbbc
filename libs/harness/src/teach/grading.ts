import { resolveTree, runConsented, type Run } from '../consent/index.js';
import { guardIsInForce } from '../guard/index.js';
import {
  changeLoop,
  historyOf,
  jobIn,
  readLoop,
  rulerIn,
  type Lesson,
  type Ruler,
  type Turn,
} from '../learn/index.js';
import { EXIT, HarnessError, type Store } from '../store/index.js';
import { atTerminal } from '../terminal/index.js';

/**
 * The turn that a run of this check judges: of those that began before it and after the check's last
 * run, the newest that named the check or, failing that, the newest that named none.
 */
function turnJudged(store: Store, check: Ruler, run: Run): Turn | undefined {
  let unnamed: Turn | undefined;
  let lastRunAt = '';
  for (const entry of historyOf(store).newestFirst()) {
    // An outcome is written when its run ends, so a turn before it may still be newer than that run.
    if (entry.type === 'check' && entry.ruler === check.id && entry.at > lastRunAt)
      lastRunAt = entry.at;
    if (entry.type !== 'turn') continue;
    if (entry.at <= lastRunAt) break;
    if (entry.job !== check.job || entry.at > run.at) continue;
    if (entry.check === check.id) return entry;
    if (entry.check === undefined) unnamed ??= entry;
  }
  return unnamed;
}

/** A held lesson is retired too, or holding it until the check had run would save it. */
const isRetiredBy = (turn: Turn) => (lesson: Lesson) =>
  turn.lessons.includes(lesson.id) && (lesson.state === 'accepted' || lesson.state === 'held');

/** The only writer of an outcome, which is the exit code of a consented command. */
export async function runRuler(
  store: Store,
  kind: Ruler['kind'],
  id: string,
  timeoutSeconds: number,
): Promise<{ run: Run; retired: number[] }> {
  if (!atTerminal() && (await guardIsInForce(store))) {
    throw new HarnessError(
      `a guard is in force, and cannot see a stored command: only a person at a terminal can run a ${kind}`,
      EXIT.denied,
    );
  }
  const before = readLoop(store);
  const ruler = rulerIn(before, kind, id);
  if (kind === 'probe' && jobIn(before, ruler.job).probing !== id) {
    const why = 'lessons may have been shown, so this would not measure you unaided';
    throw new HarnessError(
      `${why}: run counterfoil learn probe start ${id} first`,
      EXIT.notChecked,
    );
  }
  const subject = { tree: resolveTree(ruler.tree ?? '.'), command: ruler.command };
  const run = await runConsented(store, subject, timeoutSeconds);
  if (run.verdict === 'NOT_CHECKED') return { run, retired: [] };

  const passed = run.verdict === 'SUPPORTED';
  return changeLoop(store, async (loop) => {
    const turn = kind === 'check' ? turnJudged(store, ruler, run) : undefined;
    const outcome = { type: kind, at: run.at, job: ruler.job, ruler: id, passed, turn: turn?.id };
    await historyOf(store).append(() => outcome);
    jobIn(loop, ruler.job)[kind === 'check' ? 'attempt' : 'probing'] = undefined;

    const retired = turn && !passed ? loop.lessons.filter(isRetiredBy(turn)) : [];
    for (const lesson of retired) {
      lesson.state = 'retired';
      lesson.retiredBecause = `the check ${id} failed at ${run.at} (${run.detail}), on a turn that carried it`;
    }
    return { run, retired: retired.map((lesson) => lesson.id) };
  });
}
