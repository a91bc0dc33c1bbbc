import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addJob, addRuler, correct, moveLesson } from '#harness/teach';
import { useMachines } from './support/machine.js';

const newMachine = useMachines();
const HEADING = "The operator's lessons for this job:\n";

/**
 * A machine with the job `ship`, and the check `tests`, which exits as it is told to.
 * What only sets the scene is done in this process, which is far quicker than a command.
 */
async function shipping() {
  const machine = newMachine();
  const { store, tree } = machine;
  await addJob(store, { id: 'ship', mode: 'delegate', statement: 'I want the tests green.' });
  await addRuler(store, { id: 'tests', kind: 'check', job: 'ship', command: 'sh ./t.sh', tree });
  await machine.trust('sh ./t.sh');
  return Object.assign(machine, {
    async teach(text, scope = {}) {
      await moveLesson(store, (await correct(store, { job: 'ship', text, ...scope })).id, 'accept');
    },
    shown: async (flags = '') =>
      (await machine.json(`learn inject --job ship${flags}`)).lessons.map(({ id }) => id),
    judge(exitCode, kind = 'check', id = 'tests') {
      machine.write('t.sh', `exit ${exitCode}`);
      return machine.json(`learn ${kind} run ${id}`);
    },
    report: async () => (await machine.json('learn report --job ship')).jobs[0],
  });
}

it('does nothing until there is a job', async () => {
  const machine = newMachine();
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit' });
  expect(await machine.run('learn hook', { input })).toEqual({ code: 0, stdout: '', stderr: '' });
  // Never 2, which would have the host drop the prompt.
  expect(await machine.run('learn hook --job ship', { input })).toMatchObject({
    code: 1,
    stdout: '',
  });
  expect(existsSync(machine.home)).toBe(false);
});

it("shows the model only the operator's accepted words, for this job and this check", async () => {
  const machine = await shipping();
  const words = 'Run the "linter"\nbefore you say done.';
  expect(
    await machine.ok([
      'learn',
      'correct',
      '--job',
      'ship',
      '--check',
      'tests',
      '--credit',
      'review',
      words,
    ]),
  ).toBe('lesson 1 (candidate)\n');
  expect(await machine.shown(' --check tests')).toEqual([]);
  await machine.ok('learn accept 1');
  expect(await machine.run('learn inject --job ship')).toEqual({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('scoped to a check'),
  });

  await machine.teach('declined');
  await machine.ok('learn decline 2');
  await machine.teach('held');
  await machine.ok('learn hold 3');
  await machine.ok('learn correct --job ship --derived-from-untrusted a-page derived');
  expect((await machine.run('learn accept 4')).code).toBe(1);
  await machine.ok('learn job add other statement');
  await machine.teach('elsewhere', { job: 'other' });
  await machine.teach('expired');
  const loop = JSON.parse(machine.stored('learn.json'));
  loop.lessons[5].acceptedAt = new Date(Date.now() - 30 * 86_400_000).toISOString();
  machine.write(join(machine.home, 'learn.json'), JSON.stringify(loop));

  expect(await machine.ok('learn inject --job ship --check tests')).toBe(`${HEADING}- ${words}\n`);
  const { data } = await machine.mcp();
  expect(await data('learn_lessons_for', { job: 'ship', check: 'tests' })).toEqual({
    lessons: [{ id: 1, text: words }],
    loop_tokens: 26,
  });
  expect((await data('learn_lessons_for', { job: 'ship' })).lessons).toEqual([]);
});

it('keeps a turn to 5 lessons and 400 tokens', async () => {
  const machine = newMachine();
  await machine.ok('learn job add ship statement');
  const acceptedAt = new Date().toISOString();
  const withLessons = (text) => {
    const lessons = [1, 2, 3, 4, 5, 6, 7].map((id) => ({
      id,
      job: 'ship',
      text,
      state: 'accepted',
      acceptedAt,
    }));
    machine.write(
      join(machine.home, 'learn.json'),
      JSON.stringify({ ...JSON.parse(machine.stored('learn.json')), lessons }),
    );
    return machine.json('learn inject --job ship');
  };
  expect((await withLessons('short')).lessons.map(({ id }) => id)).toEqual([7, 6, 5, 4, 3]);
  expect(await withLessons('x'.repeat(500))).toMatchObject({ lessons: [{}, {}], loop_tokens: 348 });
  expect((await machine.run(`learn correct --job ship ${'x'.repeat(1200)}`)).code).toBe(2);
});

it('lets only the exit code of a consented check grade a turn', async () => {
  const machine = await shipping();
  await machine.teach('lint');
  await machine.shown();
  const before = await machine.report();
  const { call } = await machine.mcp();
  expect((await call('learn_record', { job: 'ship', outcome: 'fail' })).isError).toBeFalsy();
  await machine.ok('learn record --job ship --outcome pass');
  expect(machine.stored('self-grades.jsonl').trim().split('\n')).toHaveLength(2);

  const add = (id, command) =>
    machine.run(['learn', 'check', 'add', '--job', 'ship', '--id', id, '--cmd', command]);
  expect(await add('npm', 'npm test')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('`npm`'),
  });
  expect((await add('tests', 'true')).code).toBe(1);
  expect((await add('easy', 'true')).stdout).toContain('counterfoil trust');
  expect((await machine.run('learn check run easy')).code).toBe(3);
  expect(await machine.judge(127)).toMatchObject({ verdict: 'NOT_CHECKED', retired: [] });
  expect(await machine.report()).toEqual(before);

  await machine.judge(0);
  await machine.judge(0);
  expect(await machine.report()).toMatchObject({
    withLessons: { passed: 1, of: 1 },
    withoutLessons: { of: 0 },
    reruns: { passed: 1, of: 1 },
  });
});

it('retires what a failed turn carried, and only a person brings it back', async () => {
  const machine = await shipping();
  await machine.ok('learn check add --job ship --id docs --cmd true');
  await machine.teach('scoped', { check: 'tests' });
  await machine.teach('unscoped');
  await machine.teach('for docs', { check: 'docs' });
  expect(await machine.shown(' --check tests')).toEqual([1, 2]);
  await machine.teach('came later');
  // A later turn that names no check does not shield the first.
  await machine.shown();
  expect(await machine.judge(1)).toMatchObject({ verdict: 'CONTRADICTED', retired: [1, 2] });
  expect(await machine.shown(' --check docs')).toEqual([3, 4]);

  for (const move of ['accept', 'hold', 'reaccept'])
    expect((await machine.run(`learn ${move} 1`, { input: '1\n' })).code).toBe(1);
  expect((await machine.atTerminal(['learn', 'reaccept', '1'], 'yes')).code).toBe(1);
  expect(await machine.atTerminal(['learn', 'reaccept', '1'], '1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('retired because the check tests failed'),
  });
  expect(await machine.shown(' --check tests')).toEqual([1, 4]);
});

it('denies a stored command under a guard, whatever the policy lists, unless a person runs it', async () => {
  const machine = await shipping();
  machine.write('t.sh', 'touch ran');
  await machine.ok('guard policy --allow *');
  for (const kind of ['check', 'probe'])
    expect((await machine.run(`learn ${kind} run tests`)).code).toBe(5);
  expect(existsSync(join(machine.tree, 'ran'))).toBe(false);
  expect((await machine.atTerminal(['learn', 'check', 'run', 'tests'], '')).code).toBe(0);
});

it('in learn mode, shows nothing before your own attempt, and measures you unaided', async () => {
  const machine = await shipping();
  await machine.ok('learn job set ship --mode learn');
  await machine.teach('Run the formatter, as the Formatter knows best.');
  expect(await machine.shown()).toEqual([]);
  expect((await machine.json('learn review')).questions).toEqual([]);
  expect((await machine.json('learn attempt --job ship mine')).questions).toEqual([
    { lesson: 1, question: 'Run the _____, as the _____ knows best.' },
  ]);
  expect(await machine.json('learn review 1 linter')).toMatchObject({
    right: false,
    answer: 'formatter',
  });
  expect((await machine.run('learn review 1 formatter')).code).toBe(1);
  expect(await machine.shown()).toEqual([1]);

  await machine.ok([
    'learn',
    'probe',
    'add',
    '--job',
    'ship',
    '--id',
    'solo',
    '--cmd',
    'sh ./t.sh',
  ]);
  expect((await machine.run('learn probe run solo')).code).toBe(3);
  await machine.ok('learn probe start solo');
  expect(await machine.shown()).toEqual([]);
  expect(await machine.judge(1, 'probe', 'solo')).toMatchObject({ retired: [] });
  expect(await machine.shown()).toEqual([1]);
  await machine.judge(0);
  expect(await machine.shown()).toEqual([]);
  expect(await machine.report()).toMatchObject({
    probes: { passed: 0, of: 1 },
    reviews: { passed: 0, of: 1 },
  });
});

it("hooks a prompt, and takes the turn's model and tokens from the transcript", async () => {
  const machine = await shipping();
  await machine.teach('lint', { check: 'tests' });
  const env = { COUNTERFOIL_LEARN_JOB: 'ship', COUNTERFOIL_LEARN_CHECK: 'tests' };
  const hook = (event) =>
    machine.ok('learn hook', { env, input: JSON.stringify({ session_id: 's', ...event }) });
  expect(await hook({ hook_event_name: 'UserPromptSubmit', prompt: 'private words' })).toBe(
    `${HEADING}- lint\n`,
  );

  const reply = (id, timestamp, output_tokens) =>
    JSON.stringify({
      type: 'assistant',
      timestamp,
      message: {
        id,
        model: 'acme/oak-2',
        content: 'private words',
        usage: { input_tokens: 100, output_tokens },
      },
    });
  const now = new Date().toISOString();
  const lines = [
    reply('a', '2020-01-01T00:00:00Z', 9),
    reply('b', now, 1),
    reply('b', now, 5),
    '{"type":"user"}',
    reply('c', now, 7),
  ];
  await hook({
    hook_event_name: 'Stop',
    transcript_path: machine.write('transcript.jsonl', lines.join('\r\n')),
  });
  await machine.judge(0);
  expect(await machine.report()).toMatchObject({
    turns: 1,
    loop_tokens: 15,
    model_tokens: 212,
    models: [{ model: 'acme/oak-2', family: 'oak', passed: 1, of: 1 }],
  });
  expect(JSON.stringify(machine.contents())).not.toContain('private words');
});
