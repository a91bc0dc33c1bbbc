import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { withFailuresReported } from './hidden-failures.js';

const cwd = mkdtempSync(join(tmpdir(), 'counterfoil-parts-'));
writeFileSync(join(cwd, 'exit'), 'cat; echo "$@"; exit $1');
afterAll(() => rmSync(cwd, { recursive: true }));

function run(script: string) {
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
  const { status, output } = spawnSync('/bin/sh', ['-c', script], { cwd, stdio, encoding: 'utf8' });
  return { status, printed: output[1], reported: output[3] };
}

it.each([
  ['sh ./exit 4; sh ./exit 0', 'part 1 exited 4\n'],
  ['sh ./exit 4 | sh ./exit 0', 'part 1 exited 4\n'],
  ['true && sh ./exit 4 && true; echo done', 'part 2 exited 4\n'],
  ['sh ./exit 4 || sh ./exit 0; true', ''],
  ['sh ./exit 0; sh ./exit 0', ''],
])('%s exits 0 and reports %j', (command, reported) => {
  expect(run(withFailuresReported(command))).toMatchObject({ status: 0, reported });
});

it('prints and exits as the command itself does', () => {
  const part = fc.constantFrom('sh ./exit 0 "a"', 'sh ./exit 3', "sh './exit' 5 b=c");
  const rest = fc.array(fc.tuple(fc.constantFrom(';', '&&', '||', '|'), part), { maxLength: 4 });
  fc.assert(
    fc.property(part, rest, (first, others) => {
      const command = [first, ...others.flat()].join(' ');
      const { status, printed } = run(command);
      expect(run(withFailuresReported(command))).toMatchObject({ status, printed });
    }),
    { seed: 5, numRuns: 30 },
  );
});
