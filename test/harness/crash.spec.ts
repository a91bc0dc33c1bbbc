import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { eventually } from '../support/eventually.js';
import { useMachines } from './support/machine.js';

const newMachine = useMachines();
const ROUNDS = process.env.TEST_HARNESS_FULL ? 15 : 1;

const built = (part) =>
  pathToFileURL(resolve(__dirname, `../../dist/libs/harness/src/${part}/index.js`));

// It writes without pause, so that a kill finds it appending, rewriting or holding a lock.
const WRITER = `
import { writeSync } from 'node:fs';
import { Store } from '${built('store')}';
import { forget, remember } from '${built('memory')}';
import { guardCall } from '${built('guard')}';
const store = Store.fromEnvironment();
for (let n = 0; ; n++) {
  const name = process.pid + '-' + n;
  const { id } = await remember(store, { text: name + ' ' + 'x'.repeat((n % 3) * 5000), source: 't', trusted: true });
  if (n % 5 === 4) await forget(store, id);
  writeSync(1, JSON.stringify({ id, name, kept: n % 5 !== 4 }) + '\\n');
  await guardCall(store, { tool: 'Read', input: n });
}
`;

it('gives twenty commands at once twenty ids, in files that only their owner can read', async () => {
  const machine = newMachine();
  const texts = Array.from({ length: 20 }, (_, n) => `note-${n}`);
  const answers = await Promise.all(
    texts.map((text) => machine.json(`remember --trusted ${text}`)),
  );
  const { notes } = await machine.json('recall');
  expect(answers.map(({ id }) => notes.find((note) => note.id === id).text)).toEqual(texts);

  await machine.trust('true');
  for (const args of [
    'init',
    'check command true',
    'redact 1',
    'guard policy --allow Read',
    'guard --tool Read',
    'learn job add j s',
    'learn inject --job j',
  ])
    await machine.ok(args);
  expect(machine.contents().filter(({ mode }) => mode & 0o077)).toEqual([]);
});

it('loses no acknowledged note when twenty writers are killed as they write', async () => {
  const machine = newMachine();
  machine.write('writer.mjs', WRITER);
  const acknowledged = [];
  for (let round = 0; round < ROUNDS; round++) {
    const outputs = await Promise.all(
      Array.from({ length: 20 }, async (_, n) => {
        const { child, output, ended } = machine.start(process.execPath, ['writer.mjs']);
        try {
          await eventually(
            () => expect(output.stdout.split('\n').length).toBeGreaterThan(2 + (n % 7)),
            120_000,
          );
        } finally {
          child.kill('SIGKILL');
        }
        return ended;
      }),
    );
    for (const { stdout, stderr } of outputs) {
      expect(stderr).toBe('');
      acknowledged.push(
        ...stdout
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      );
    }
  }

  const last = await machine.json('remember --trusted last');
  const { notes } = await machine.json('recall');
  const names = new Map(notes.map(({ id, text }) => [id, text.split(' ')[0]]));
  expect(names.size).toBe(notes.length);
  expect(acknowledged.map(({ id }) => names.get(id))).toEqual(
    acknowledged.map(({ name, kept }) => (kept ? name : undefined)),
  );
  expect(names.get(last.id)).toBe('last');
  expect(await machine.json('inspect')).toMatchObject({ ok: true });
  if (ROUNDS > 1) console.log(`${acknowledged.length} acknowledged writes, ${20 * ROUNDS} kills`);
}, 900_000);
