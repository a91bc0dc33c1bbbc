import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planBatches } from './batches.js';
import { openFolder } from './folder.js';

const root = mkdtempSync(join(tmpdir(), 'counterfoil-okf-'));
const citing = (...files: string[]) =>
  `---\ntype: T\nsources: [${files.map((file) => `{id: ${file}, resource: ${file}}`).join()}]\n---\nIt holds.[^${files[0]}]\n`;
mkdirSync(join(root, 'sub'));
for (const [path, text] of Object.entries({
  'a.md': citing('big.txt'),
  'index.md': '',
  'sub/b.md': citing('big.txt', 'large.txt'),
  'sub/old.md': '---\ntype: T\nstatus: deprecated\n---\n',
  'sub/older.md': '---\ntype: T\nstatus: deprecated\n---\n',
  'big.txt': 'x'.repeat(3 << 20),
  'large.txt': 'x'.repeat(3 << 20),
}))
  writeFileSync(join(root, path), text);
afterAll(() => rmSync(root, { recursive: true }));

it('takes concepts by file or by folder, and names one that it cannot take', () => {
  expect(openFolder(root, [join(root, 'a.md'), 'index.md']).paths).toEqual(['a.md']);
  expect(openFolder(root, ['sub/']).paths).toHaveLength(3);
  expect(() => openFolder(root, ['gone.md'])).toThrow(/gone.md is no concept/);
  expect(() => openFolder(root, ['index.md'])).toThrow(/not index.md/);
  expect(() => openFolder(join(root, 'a.md'), [])).toThrow(/root folder first/);
});

it('sends a concept that is due alone with its sources, and refuses one that cannot fit', () => {
  const { bundle, paths } = openFolder(root, []);
  const { batches, refused } = planBatches(bundle, paths, 'cite', false);
  expect(batches.map(({ files }) => [...files])).toEqual([
    ['a.md', 'big.txt'],
    ['sub/old.md', 'sub/older.md'],
  ]);
  expect([...refused]).toEqual([['sub/b.md', expect.stringContaining('5.75 MiB')]]);
});
