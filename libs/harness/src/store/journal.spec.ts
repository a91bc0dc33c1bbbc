import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { Journal, Store } from './index.js';

const home = mkdtempSync(join(tmpdir(), 'counterfoil-journal-'));
afterAll(() => rmSync(home, { recursive: true }));
const journal = new Journal(new Store(home), 'j.jsonl');

it('keeps every whole entry, read from either end, wherever a write was cut short', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.nat(50_000).map((size) => 'é\n'.repeat(size)),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(text, { minLength: 1, maxLength: 4 }),
      fc.nat(),
      async (texts, seed) => {
        const entries = texts.map((each) => ({ text: each }));
        const lines = entries.map((entry) => Buffer.from(`${JSON.stringify(entry)}\n`));
        const cut = [0, 1, 2, seed % lines.at(-1).length][seed % 4];
        const whole = Buffer.concat(lines);
        writeFileSync(journal.path, whole.subarray(0, whole.length - cut));
        const kept = cut <= 1 ? entries : entries.slice(0, -1);
        expect([...journal.entries()]).toEqual(kept);

        await journal.append(() => ({ text: 'next' }));
        expect([...journal.entries()]).toEqual([...kept, { text: 'next' }]);
        expect([...journal.newestFirst()].reverse()).toEqual([...kept, { text: 'next' }]);
      },
    ),
    { seed: 11, numRuns: 60 },
  );
});

it('names a damaged line, and rewrites nothing', async () => {
  const damaged = '{"a":1}\n{"a":\n{"a":3}\n';
  writeFileSync(journal.path, damaged);
  await expect(journal.rewrite(() => undefined)).rejects.toThrow(/line 2 is not a JSON object/);
  expect(readFileSync(journal.path, 'utf8')).toBe(damaged);
});

it('does not take entries with other line ends for a write that was cut short', async () => {
  const saved = '{"a":1}\r{"a":2}\r';
  writeFileSync(journal.path, saved);
  await expect(journal.append(() => ({ a: 3 }))).rejects.toThrow(/holds a CR/);
  await expect(journal.rewrite(() => undefined)).rejects.toThrow(/holds a CR/);
  expect(readFileSync(journal.path, 'utf8')).toBe(saved);
});
