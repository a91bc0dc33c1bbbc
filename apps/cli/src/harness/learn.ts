import { hasConsent, howToConsent, resolveTree } from '#harness/consent';
import { jobIn, readLoop, statusOf, type Mode, type Move, type Ruler } from '#harness/learn';
import { Store } from '#harness/store';
import * as teach from '#harness/teach';
import { print, UsageError, VERDICT_EXIT_CODES, type JsonOption } from '../output.js';
import { asNotChecked, linesOfRun } from './verdict.js';

type ForJob = JsonOption & { job: string };
type ForAnyJob = JsonOption & { job?: string };

const store = () => Store.fromEnvironment();

export async function addJob(options: JsonOption & { mode: Mode }, id: string, statement: string) {
  const job = { id, mode: options.mode, statement };
  await teach.addJob(store(), job);
  print(options, job, [`job ${id} (${job.mode})`]);
}

export async function setMode(options: JsonOption & { mode: Mode }, id: string) {
  const { mode } = await teach.changeJob(store(), id, { mode: options.mode, attempt: undefined });
  print(options, { id, mode }, [`job ${id} (${mode})`]);
}

export function listJobs(options: JsonOption): void {
  const { jobs, rulers } = readLoop(store());
  const lines = jobs.flatMap(({ id, mode, statement }) => [
    `${id} (${mode}): ${statement}`,
    ...rulers.filter(({ job }) => job === id).map((r) => `  ${r.kind} ${r.id}: ${r.command}`),
  ]);
  print(options, { jobs, rulers }, lines.length > 0 ? lines : ['There is no job.']);
}

const adding =
  (kind: Ruler['kind']) => async (options: ForJob & { id: string; cmd: string; repo: string }) => {
    const { id, job, cmd: command, repo } = options;
    const ruler = { id, kind, job, command, tree: resolveTree(repo) };
    const consented = hasConsent(store(), ruler);
    await teach.addRuler(store(), ruler);
    print(options, { ...ruler, consented }, [
      `${kind} ${id}`,
      ...(consented ? [] : [`It runs once a person has consented: ${howToConsent(ruler)}`]),
    ]);
  };
export const [addCheck, addProbe] = [adding('check'), adding('probe')];

const running =
  (kind: Ruler['kind']) => async (options: JsonOption & { timeout: number }, id: string) => {
    const { run, retired } = await teach
      .runRuler(store(), kind, id, options.timeout)
      .catch(asNotChecked);
    const lines = [...linesOfRun(run), ...retired.map((lesson) => `lesson ${lesson} is retired`)];
    print(options, { ...run, retired }, lines);
    process.exitCode = VERDICT_EXIT_CODES[run.verdict];
  };
export const [runCheck, runProbe] = [running('check'), running('probe')];

export async function startProbe(options: JsonOption, id: string) {
  const job = await teach.startProbe(store(), id);
  print(options, { job: job.id, probing: id }, [
    `No lesson of ${job.id} is shown until: counterfoil learn probe run ${id}`,
  ]);
}

export async function correct(
  options: ForJob & { check?: string; credit?: string; derivedFromUntrusted?: string },
  text: string,
) {
  const { job, check, credit, derivedFromUntrusted: derivedFrom } = options;
  const { id, state } = await teach.correct(store(), { job, check, text, credit, derivedFrom });
  print(options, { id, status: state }, [`lesson ${id} (${state})`]);
}

const moving = (move: Move) => async (options: JsonOption, id: number) => {
  const { state, text } = await teach.moveLesson(store(), id, move);
  print(options, { id, status: state, text }, [`lesson ${id} (${state}): ${text}`]);
};
export const [accept, hold] = [moving('accept'), moving('hold')];
export const [decline, reaccept] = [moving('decline'), moving('reaccept')];

export function listLessons(options: ForAnyJob): void {
  const [loop, now] = [readLoop(store()), new Date()];
  if (options.job !== undefined) jobIn(loop, options.job);
  const lessons = loop.lessons
    .filter(({ job }) => job === (options.job ?? job))
    .map((lesson) => ({ ...lesson, state: undefined, status: statusOf(lesson, now) }));
  const lines = lessons.map(({ id, status, job, check, derivedFrom, text }) => {
    const marks = [status, job, check, derivedFrom === undefined ? undefined : 'untrusted'];
    return `${id} (${marks.filter(Boolean).join(', ')}): ${text}`;
  });
  print(options, { lessons }, lines.length > 0 ? lines : ['There is no lesson.']);
}

function printQuestions(options: ForAnyJob): void {
  const questions = teach.dueQuestions(store(), options.job);
  const lines = questions.map(({ lesson, question }) => `${lesson}: ${question}`);
  const next =
    lines.length > 0 ? 'Answer with: counterfoil learn review ID WORD' : 'No question is due.';
  print(options, { questions }, [...lines, next]);
}

export async function attempt(options: ForJob, text: string) {
  const { probing } = await teach.recordAttempt(store(), options.job, text);
  if (probing === undefined) printQuestions(options);
  else print(options, { questions: [] }, [`No question is shown during the probe ${probing}.`]);
}

export async function review(options: ForAnyJob, id?: number, answer?: string) {
  if (id === undefined) {
    printQuestions(options);
    return;
  }
  if (answer === undefined) throw new UsageError('give the word that was cut from the lesson');
  const graded = await teach.answerQuestion(store(), id, answer);
  const verdict = graded.right ? 'Right.' : `The word was: ${graded.answer}.`;
  print(options, graded, [`${verdict} It is next due at ${graded.dueAt}.`]);
}

export async function record({ json, ...word }: JsonOption & teach.OwnWord) {
  await teach.recordOwnWord(store(), word);
  print({ json }, { recorded: true, evidenceClass: 'self-reported' }, [
    'Recorded as self-reported. No figure counts it.',
  ]);
}

const rate = ({ passed, of }: teach.Rate) => (of === 0 ? 'NOT_CHECKED' : `${passed} of ${of}`);

function linesOfReport(report: teach.JobReport): string[] {
  const lessons = Object.entries(report.lessons).map(([status, count]) => `${count} ${status}`);
  return [
    `${report.job} (${report.mode})`,
    `  lessons: ${lessons.join(', ') || 'none'}`,
    `  turns: ${report.turns}, loop_tokens: ${report.loop_tokens}, model tokens: ${report.model_tokens}`,
    `  checks passed on turns with lessons: ${rate(report.withLessons)}`,
    `  checks passed on turns without: ${rate(report.withoutLessons)}`,
    ...report.models.map((each) => `    by ${each.model ?? each.family ?? ''}: ${rate(each)}`),
    `  checks passed with no new turn: ${rate(report.reruns)}`,
    `  probes passed unaided: ${rate(report.probes)}`,
    `  reviews answered right: ${rate(report.reviews)}`,
  ];
}

export function report(options: ForAnyJob): void {
  const jobs = teach.learningReport(store(), options.job);
  print(options, { jobs }, jobs.length > 0 ? jobs.flatMap(linesOfReport) : ['There is no job.']);
}
