import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { Store } from '../store/index.js';
import { confirmAtTerminal } from '../terminal/index.js';
import {
  explainRefusal,
  GRAMMAR,
  readCommand,
  recordConsent,
  resolveTree,
  runConsented,
} from './index.js';

// The person at the terminal, who agrees to everything. The end-to-end tests use a real terminal.
jest.mock('../terminal/index.js', () => ({ confirmAtTerminal: jest.fn() }));

describe('the consent grammar', () => {
  it.each([
    'sh .harmonia/cov.sh && echo cov.xml',
    'sh ./.harmonia/cov.sh && echo cov.xml',
    'sh ./cov.sh',
    'bash ./cov.sh',
    'dash ./cov.sh',
    'python ./tools/x.py',
    'python3 ./tools/x.py',
    'sh ./gradlew jacoco',
    'sh ./mvnw verify',
    'node ./node_modules/.bin/jest --coverage',
    'sh ./cov.sh --out=../x',
    'sh ./cov.sh a..b',
    'cd web && sh ./cov.sh',
    'sh ./a; sh ./b || true | echo x',
    'sh ./a&&sh ./b',
    `sh './cov.sh' "_.,:=+@/-"`,
    'sh /opt/devices/cov.sh',
    'sh ./not-there-yet.sh',
    'true',
    `echo ${'x'.repeat(1019)}`,
    `echo${' x'.repeat(63)}; echo${' x'.repeat(63)}`,
  ])('accepts %j', (command) => {
    expect(readCommand(command).ok).toBe(true);
  });

  const SCRIPT = /in a script/;
  it.each([
    ['make cov', 'make', SCRIPT],
    ['npm run cov', 'npm', SCRIPT],
    ['npm test', 'npm', SCRIPT],
    ['npx vitest --coverage', 'npx', SCRIPT],
    ['npx jest --coverage', 'npx', SCRIPT],
    ['pytest --cov=src', 'pytest', SCRIPT],
    ['go test ./...', 'go', SCRIPT],
    ['python3.12 ./cov.py', 'python3.12', SCRIPT],
    ['zsh ./cov.sh', 'zsh', SCRIPT],
    ['perl ./cov.pl', 'perl', SCRIPT],
    ...[
      'gradle',
      'mvn',
      'esbuild',
      'swc',
      'biome',
      'ruby',
      'env',
      'nice',
      'timeout',
      'nohup',
      'xargs',
      'SH',
    ].map((program) => [`${program} ./x`, program, SCRIPT]),
    ...[
      '/bin/sh',
      './sh',
      './scripts/cov.sh',
      './gradlew',
      './node_modules/.bin/vitest',
      '/usr/bin/env',
    ].map((path) => [path, path, /interpreter that its first line names/]),
    ['/usr/bin/env PATH=fakebin sh ./cov.sh', '/usr/bin/env', SCRIPT],
    [`'sh' ./cov.sh`, `'sh'`, SCRIPT],
    ['sh ./cov.sh | tail -1', 'tail', SCRIPT],
    ['sh -e cov.sh', '-e', SCRIPT],
    ['sh +x ./cov.sh', '+x', SCRIPT],
    [`sh '-c' ./x`, `'-c'`, SCRIPT],
    ['python -m pytest', '-m', SCRIPT],
    ['node --test', '--test', SCRIPT],
    ['sh ./cov.sh > out', '>', SCRIPT],
    ['sh *.sh', '*.sh', SCRIPT],
    ['sh ./cov.sh # comment', '#', SCRIPT],
    ['sh ./cov.sh &', '&', SCRIPT],
    ['echo $HOME', '$HOME', SCRIPT],
    [`sh './my cov.sh'`, `'./my`, SCRIPT],
    [`echo 'a"`, `'a"`, SCRIPT],
    [`echo a'b'`, `a'b'`, SCRIPT],
    ['V=1 sh ./cov.sh', 'V=1', SCRIPT],
    ['V+=1 sh ./cov.sh', 'V+=1', SCRIPT],
    ['NODE_OPTIONS=x node ./a', 'NODE_OPTIONS=x', SCRIPT],
    ['PYTHONPATH=src python ./a', 'PYTHONPATH=src', SCRIPT],
    ['sh ../tools/cov.sh', '../tools/cov.sh', /without \.\./],
    ['echo ../x', '../x', /without \.\./],
    ['echo src/../lib', 'src/../lib', /without \.\./],
    [`echo '..'`, `'..'`, /without \.\./],
    ['sh cov.sh', 'cov.sh', /write sh \.\/cov\.sh/],
    ['sh', 'sh', /name one/],
    ['sh /dev/stdin', '/dev/stdin', SCRIPT],
    ['echo x | sh /.//dev/fd/0', '/.//dev/fd/0', SCRIPT],
    ['node "/proc/self/fd/0"', '"/proc/self/fd/0"', SCRIPT],
    ['cd -P', '-P', /cd FOLDER &&/],
    ['cd /etc', '/etc', /cd FOLDER &&/],
    ['cd a/../b', 'a/../b', /without \.\./],
    ['cd a b && true', 'b', /cd FOLDER &&/],
    ['cd a; true', 'cd', /cd FOLDER &&/],
    ['cd && true', 'cd', /cd FOLDER &&/],
    ['true && cd a && true', 'cd', /cd FOLDER &&/],
    ['true;', ';', /take it out/],
    ['|| true', '||', /take it out/],
    ['  ', '', /give a command/],
    ['sh\t./cov.sh', 'sh\\u{9}./cov.sh', /plain characters/],
    ['true\ntrue', 'true\\u{a}true', /plain characters/],
    ['echo \x1b[2K', '\\u{1b}[2K', /plain characters/],
    ['sh\u00a0./cov.sh', 'sh\\u{a0}./cov.sh', /plain characters/],
    ['echo \u201cx', '\\u{201c}x', /plain characters/],
    ['echo a\u200bb', 'a\\u{200b}b', /plain characters/],
    ['echo \u202eb', '\\u{202e}b', /plain characters/],
    [`echo ${'x'.repeat(1020)}`, `echo ${'x'.repeat(15)}...`, SCRIPT],
    [`echo${' x'.repeat(63)} y`, 'y', SCRIPT],
  ])('refuses %j, naming the word and the remedy', (command, word, remedy) => {
    expect(readCommand(command)).toMatchObject({
      ok: false,
      word,
      remedy: expect.stringMatching(remedy),
    });
  });
});

const word = fc.stringMatching(/^[\w.,:=+@/-]{1,8}$/);
const quoted = (inner) =>
  fc.tuple(fc.constantFrom('', '', "'", '"'), inner).map(([q, w]) => q + w + q);
const part = fc
  .tuple(
    fc.constantFrom(...GRAMMAR.interpreters),
    quoted(word.map((name) => `./${name}`)),
    fc.array(quoted(word), { maxLength: 4 }),
  )
  .map((words) => words.flat().join(' '));
const plausible = fc
  .tuple(
    fc.constantFrom('', 'cd web && '),
    part,
    fc.array(fc.tuple(fc.constantFrom(';', ' && ', '&&', ' || ', '|', ' |  '), part), {
      maxLength: 3,
    }),
  )
  .map((pieces) => pieces.flat(2).join(''));

const stray = fc.oneof(
  fc.constantFrom(...' \'"\\$`()<>*?[]{}~#!&|;=%^\t\n', '..', '/../', '$(x)', ' -', '\u00a0'),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
);
const mutated = fc
  .tuple(plausible, fc.array(fc.tuple(fc.nat(), fc.nat(2), stray), { maxLength: 2 }))
  .map(([command, edits]) =>
    edits.reduce((text, [at, cut, added]) => {
      const place = at % (text.length + 1);
      return text.slice(0, place) + added + text.slice(place + cut);
    }, command),
  );

it('answers any text, accepts nothing that a shell would expand, and refuses in plain ASCII', () => {
  const answers = { true: 0, false: 0 };
  fc.assert(
    fc.property(fc.oneof(mutated, mutated, fc.string({ unit: 'binary' })), (command) => {
      const reading = readCommand(command);
      answers[reading.ok]++;
      if (!reading.ok) return expect(explainRefusal(reading)).toMatch(/^[ -~]+ Remedy: [ -~]+$/);
      expect(command.replaceAll('&&', '')).not.toMatch(/[^ -~]|[\\$`()<>*?[\]{}~#!&%^]/);
      for (const { words } of reading.parts) {
        expect([...GRAMMAR.interpreters, ...GRAMMAR.inert, 'cd']).toContain(words[0]);
        expect(words.flatMap((each) => each.split('/'))).not.toContain('..');
      }
    }),
    { seed: 11, numRuns: process.env.TEST_HARNESS_FULL ? 300_000 : 3000 },
  );
  expect(Math.min(answers.true, answers.false)).toBeGreaterThan(300);
});

it('runs the words that it printed, and no others', async () => {
  const root = mkdtempSync(join(tmpdir(), 'counterfoil-words-'));
  const [bin, calls, path] = [join(root, 'bin'), join(root, 'calls'), process.env.PATH];
  for (const folder of [bin, join(root, 'tree/web')]) mkdirSync(folder, { recursive: true });
  // Each interpreter is a recorder of its arguments. The shell that splits the command is the real one.
  const recorder = `#!/bin/sh\nIFS='\t'\nprintf '%s\\n' "\${0##*/}\t$*" >> '${calls}'\n`;
  for (const name of GRAMMAR.interpreters)
    writeFileSync(join(bin, name), recorder, { mode: 0o700 });
  const [store, tree] = [new Store(join(root, 'store')), resolveTree(join(root, 'tree'))];

  /** As a person reads the line, given that every program succeeds. */
  const readAloud = (line) =>
    line
      .replace(/^cd web *&&/, '')
      .split(/;|&&/)
      .flatMap((list) => list.split('||')[0].split('|'))
      .map((each) => each.trim().replace(/['"]/g, '').split(/ +/).join('\t'));

  const runnable = mutated.filter(
    (text) => readCommand(text).ok && /^(?! *cd (?!web *&&))/.test(text),
  );
  process.env.PATH = bin;
  try {
    await fc.assert(
      fc.asyncProperty(runnable, async (command) => {
        writeFileSync(calls, '');
        await recordConsent(store, { tree, command });
        const printed = jest.mocked(confirmAtTerminal).mock.lastCall[1][2];
        expect(printed).toBe(command);
        expect((await runConsented(store, { tree, command }, 30)).exitCode).toBe(0);
        const ran = readFileSync(calls, 'utf8').split('\n').slice(0, -1);
        expect(ran.sort()).toEqual(readAloud(printed.trim()).sort());
      }),
      { seed: 11, numRuns: process.env.TEST_HARNESS_FULL ? 2000 : 100 },
    );
  } finally {
    process.env.PATH = path;
    rmSync(root, { recursive: true });
  }
}, 600_000);
