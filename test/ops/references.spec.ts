import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ROOT = resolve(__dirname, '../..');
const variablesIn = (path) =>
  readFileSync(join(ROOT, path), 'utf8').match(/COUNTERFOIL_[A-Z_]*[A-Z]\b/g) ?? [];

describe('the configuration and command-line references', () => {
  it('are what the code would write now', () => {
    const script = join(ROOT, 'dist/scripts/write-references.js');
    expect(spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' })).toMatchObject({
      stderr: '',
      status: 0,
    });
  }, 60_000);

  it('name every variable that the code or the manual speaks of', () => {
    const listed = new Set(variablesIn('docs/configuration.md'));
    const files = ['apps', 'libs', 'docs'].flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) =>
        join(folder, String(name)),
      ),
    );
    const spoken = [...files, 'README.md', 'Dockerfile', 'docker-compose.yml']
      .filter((path) => /(?<!\.spec)\.(ts|md|yml)$|^Dockerfile$/.test(path))
      .flatMap((path) => variablesIn(path).map((name) => ({ name, path })));
    expect(spoken.length).toBeGreaterThan(50);
    expect(spoken.filter(({ name }) => !listed.has(name))).toEqual([]);
  });
});
