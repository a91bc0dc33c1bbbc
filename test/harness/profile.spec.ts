import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBundle } from '../../libs/harness/src/carry/bundle.js';
import { changeLocalPolicy } from '#harness/guard';
import { remember } from '#harness/memory';
import { addJob, correct, moveLesson } from '#harness/teach';
import { useMachines } from './support/machine.js';

const newMachine = useMachines();

it('writes one profile, never over another, and reports only what is marked as shared', async () => {
  const machine = newMachine();
  await machine.ok('init', { env: { COUNTERFOIL_HOME: '' } });
  expect(readdirSync(join(machine.root, '.counterfoil-agent'))).toContain('profile.md');
  expect(readdirSync(machine.tree)).toEqual([]);

  await machine.ok(['profile', 'set', 'identity', 'my name']);
  await machine.ok(['profile', 'set', 'People you help', 'my readers']);
  await machine.ok(['remember', '--trusted', 'my note']);
  await machine.ok('init');
  expect(await machine.ok('report')).not.toMatch(/my /);
  await machine.ok('profile share identity on');
  expect(await machine.json('report')).toMatchObject({
    profile: { identity: 'my name' },
    notes: { trusted: 1 },
  });
  expect((await machine.run(['profile', 'set', 'identity', 'a\n## Values'])).code).toBe(2);

  await machine.ok('init --force');
  expect(machine.stored('profile.md')).not.toMatch(/my |share: true$/m);
});

it('reads a profile as a person saves it, and changes only the section that is named', async () => {
  const machine = newMachine();
  const start =
    '## CONTEXT:\r\n\r\nShare : Yes\r\nshared words\r\n## Diary\r\nprivate words  \r\n\r\n';
  machine.write(join(machine.home, 'profile.md'), `\ufeff${start}## style\r\nold`);
  await machine.ok('profile set style new');
  expect(machine.stored('profile.md')).toBe(`${start}## Style\r\n\r\nshare: false\r\n\r\nnew\r\n`);
  expect((await machine.json('report')).profile).toEqual({ context: 'shared words' });

  machine.write(
    join(machine.home, 'profile.md'),
    '## Context\nshare: true\nValues\n---\nshare: false\nx',
  );
  expect(await machine.run('report')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('line 5'),
  });
  machine.write(join(machine.home, 'profile.md'), '## Context\nshare: true\nwork\n\nDiary\n===\nx');
  expect(await machine.run('report')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('line 5: an underlined heading'),
  });
});

it('carries profile, rules and notes with their taint, and leaves consent and secrets behind', async () => {
  const [from, to] = [newMachine(), newMachine()];
  const { store } = from;
  from.write(store.path('profile.md'), '## Values\nshare: true\ncandour');
  await changeLocalPolicy(store, { allow: ['Read'] });
  await remember(store, { key: 'port', text: '8080', source: 'me', trusted: true });
  await remember(store, { text: 'unchecked', source: 'a page', trusted: false });
  await from.ok('remember --trusted --do-not-send my-secret');
  await addJob(store, { id: 'ship', mode: 'delegate', statement: 'Ship it.' });
  await from.ok('learn check add --job ship --id tests --cmd true');
  await from.trust('true');
  await moveLesson(store, (await correct(store, { job: 'ship', text: 'lint' })).id, 'accept');
  await correct(store, { job: 'ship', text: 'theirs', derivedFrom: 'a page' });
  const file = join(from.root, 'carry.json');
  await from.ok(['carry', 'export', file]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const text = readFileSync(file, 'utf8');
  expect(text).not.toContain('my-secret');
  expect(text).not.toContain(from.root);

  to.write('changed.json', text.replace('"untrusted"', '"trusted"'));
  expect(await to.run('carry import changed.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has changed'),
  });
  const { cargo } = JSON.parse(text);
  const notes = cargo.notes.map((note) => ({ ...note, at: '2999-01-01T00:00:00.000Z' }));
  to.write('early.json', formatBundle({ ...cargo, notes }));
  expect(await to.run('carry import early.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('port is dated 2999-01-01'),
  });
  await to.ok('remember --trusted port 9090');
  to.write('saved.json', `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect(await to.json('carry import saved.json')).toEqual({
    sections: 1,
    policy: true,
    lessons: 2,
    notes: 2,
    kept: [],
  });
  await to.ok('profile set values mine');
  expect(await to.json(['carry', 'import', file])).toEqual({
    sections: 0,
    policy: false,
    lessons: 0,
    notes: 0,
    kept: ['values'],
  });

  expect(await to.json('recall')).toMatchObject({
    notes: [{ key: 'port', text: '9090' }],
    quarantined: 1,
  });
  expect((await to.json('learn inject --job ship')).lessons).toEqual([{ id: 1, text: 'lint' }]);
  expect((await to.run('learn accept 2')).code).toBe(1);
  expect((await to.json('report')).profile).toEqual({});
  expect((await to.run('guard --tool Read')).code).toBe(0);
  expect((await to.run(['check', 'command', 'true', '--repo', from.tree])).code).toBe(3);
});
