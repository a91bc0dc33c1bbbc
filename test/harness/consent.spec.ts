import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';
import { BIN, useMachines } from './support/machine.js';

const newMachine = useMachines();
const COMMAND = 'sh ./check.sh one';

it('runs nothing until a person at a terminal has said yes to that string in that tree', async () => {
  const machine = newMachine();
  const ran = join(machine.tree, 'ran');
  machine.write('check.sh', 'echo "$@" > ran; echo chatter');
  const check = (command = COMMAND, ...more) => machine.run(['check', 'command', command, ...more]);

  expect(await machine.run(['trust', COMMAND], { input: 'yes\n' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('only a person at a terminal'),
  });
  expect((await machine.atTerminal(['trust', COMMAND], 'no')).code).toBe(1);
  expect(await check()).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('counterfoil trust'),
  });

  const agreed = await machine.atTerminal(['trust', 'record', '--repo', '.', COMMAND], 'yes');
  expect(agreed.stdout.split('\r\n')).toContain(COMMAND);
  expect((await check('sh ./check.sh  one')).code).toBe(3);
  expect(existsSync(ran)).toBe(false);

  symlinkSync(machine.tree, join(machine.root, 'link'));
  const passed = await check(COMMAND, '--repo', '../link', '--json');
  expect(passed).toMatchObject({ code: 0, stderr: 'chatter\n' });
  expect(JSON.parse(passed.stdout)).toMatchObject({
    verdict: 'SUPPORTED',
    evidenceClass: 'self-reported',
  });
  expect(readFileSync(ran, 'utf8')).toBe('one\n');

  // Consent covers the string and no file.
  machine.write('check.sh', 'exit 7');
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('CONTRADICTED: it exited 7'),
  });

  machine.write('sub/check.sh', '');
  expect((await check(COMMAND, '--repo', 'sub')).code).toBe(3);
  rmSync(/Recorded in (\S+)/.exec(agreed.stdout)[1]);
  expect((await check()).code).toBe(3);
});

it("reads the tree's own command, and stops when the tree changes it or moves", async () => {
  const machine = newMachine();
  machine.write('app/counterfoil.yaml', '\ufeff# ours\r\n\r\ncheck: "echo a"\r\n');
  expect((await machine.atTerminal(['trust', '--repo', 'app'], 'YES')).code).toBe(0);
  expect(await machine.json('check command --repo app')).toMatchObject({
    command: 'echo a',
    exitCode: 0,
  });
  machine.write('app/counterfoil.yaml', 'check: echo b');
  expect((await machine.run('check command --repo app')).code).toBe(3);
  renameSync(join(machine.tree, 'app'), join(machine.tree, 'moved'));
  expect((await machine.run(['check', 'command', '--repo', 'moved', 'echo a'])).code).toBe(3);
});

it('names the word and the remedy, and keeps its store out of the tree', async () => {
  const machine = newMachine();
  expect(await machine.run(['trust', 'sh cov.sh'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/`cov\.sh` .* Remedy: write sh \.\/cov\.sh/),
  });
  for (const [home, cause] of [
    [join(machine.tree, '.hh'), 'is inside'],
    ['.hh', 'absolute'],
  ])
    expect(
      await machine.run('check command true', { env: { COUNTERFOIL_HOME: home } }),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
});

describe('a consented command', () => {
  const machine = newMachine();
  beforeAll(() => machine.trust(COMMAND));

  /** Nothing can write to the command's standard error once every process that it started has ended. */
  const LINGERS = 'sleep 600 & echo started; wait';

  it('is stopped at its time limit, with all that it started, and is NOT_CHECKED', async () => {
    machine.write('check.sh', LINGERS);
    expect(await machine.run(['check', 'command', COMMAND, '--timeout', '1'])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('NOT_CHECKED: it ran past 1 s'),
    });
  });

  it('is no pass if a later part hides its failure', async () => {
    const command = `${COMMAND}; echo done`;
    await machine.trust(command);
    machine.write('check.sh', 'exit 4');
    expect(await machine.run(['check', 'command', command])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('NOT_CHECKED: it exited 0, but part 1 exited 4'),
    });
  });

  it('is no failure if a signal ends a program inside it', async () => {
    machine.write('check.sh', "sh -c 'kill -9 $$'; exit $?");
    expect(await machine.run(['check', 'command', COMMAND])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('it exited 137: a signal'),
    });
  });

  it('is stopped when the check is', async () => {
    machine.write('check.sh', LINGERS);
    const { child, output, ended } = machine.start(process.execPath, [
      BIN,
      'check',
      'command',
      COMMAND,
    ]);
    await eventually(() => expect(output.stderr).toContain('started'));
    child.kill('SIGTERM');
    expect((await ended).code).toBe(3);
  });

  it('gets no key, no preload and no interpreter from the tree', async () => {
    machine.write(
      'check.sh',
      'echo "[$NODE_OPTIONS$PYTHONPATH$BASH_ENV$COUNTERFOIL_API_KEY$COUNTERFOIL_MODELS$COUNTERFOIL_DATABASE_URL$KEPT]"',
    );
    chmodSync(machine.write('fakebin/sh', '#!/bin/sh\necho fake'), 0o700);
    const env = {
      PATH: `fakebin:${process.env.PATH}`,
      NODE_OPTIONS: '--no-warnings',
      PYTHONPATH: 'p',
      BASH_ENV: 'b',
      COUNTERFOIL_API_KEY: 'k',
      COUNTERFOIL_MODELS: 'm',
      COUNTERFOIL_DATABASE_URL: 'd',
      KEPT: 'kept',
    };
    expect((await machine.run(['check', 'command', COMMAND], { env })).stderr).toBe('[kept]\n');
  });
});
