import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { buildSchema, parse, validate } from 'graphql';
import { BIN } from './support/cli.js';
import { useServer } from './support/deployment.js';
import { ask } from './support/graphql.js';

const ROOT = resolve(__dirname, '..');
const run = promisify(execFile);
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);
const blocksOf = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(
    ([, code]) => code,
  );

describe.each(pages)('%s', (page) => {
  it('links only to files and headings that exist', () => {
    const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, '');
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        if (!existsSync(join(ROOT, target))) return true;
        const slugOf = (heading) =>
          heading
            .toLowerCase()
            .replace(/^#+ |[^\w -]/g, '')
            .replaceAll(' ', '-');
        return (
          anchor &&
          !read(target)
            .match(/^#+ .*/gm)
            .map(slugOf)
            .includes(anchor)
        );
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

it('has every page in the README', () => {
  const manual = pages.filter((page) => page.startsWith('docs'));
  expect(manual.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

describe("the manual's first examples", () => {
  const shared = useServer();
  const aimed = (code: string) => code.replaceAll('http://127.0.0.1:4020', shared.server.url);
  const hasTools = ['curl', 'jq'].every((tool) =>
    process.env.PATH.split(':').some((folder) => existsSync(join(folder, tool))),
  );

  (hasTools ? it : it.skip)('get a verified receipt with curl (needs curl and jq)', async () => {
    const cwd = mkdtempSync(join(tmpdir(), 'counterfoil-docs-'));
    const script = aimed(blocksOf('docs/api.md', 'sh')[0]).replace('npx counterfoil', 'node "$0"');
    const { stdout } = await run('bash', ['-ec', script, BIN], { cwd }).finally(() =>
      rmSync(cwd, { recursive: true }),
    );
    expect(stdout).toMatch(/^Verified/i);
  });

  it('get a verdict with the SDK', async () => {
    const { verifierKey } = await shared.server.stranger.read('/v1/log');
    const example = aimed(blocksOf('docs/sdk.md', 'ts')[0]).replace('my agent', 'my other agent');
    const code = `const verifierKey = ${JSON.stringify(verifierKey)};\n${example}`;
    const { stdout } = await run(process.execPath, ['--input-type=module', '-e', code], {
      cwd: ROOT,
    });
    expect(stdout).toBe('SUPPORTED\n');
  });

  it('are valid GraphQL', async () => {
    const { stranger } = shared.server;
    const [query, subscription] = blocksOf('docs/graphql.md', 'graphql');
    expect(Object.keys(await ask(stranger, query))).toEqual(['data']);
    const schema = buildSchema((await stranger.get('/graphql')).text);
    expect(validate(schema, parse(subscription))).toEqual([]);
  });
});
