import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { FormatError, parseCheckpoint, parseVerifierKey, verifyReceipt } from '#proof';
import { attemptOf, urlOf } from './checks/support/github.js';
import { handover, issueReceipts, newKey } from './support/receipts.js';

// The long form: FUZZ_ROUNDS=8000 FUZZ_SEED=2 npm test -- test/fuzz
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 150);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const HEAP_MB = 192;
const DEADLINE_MS = 50_000 + 20 * ROUNDS;
const RUN_ID = 31415926535;

function samples() {
  const [first, second] = [newKey(), newKey()];
  const contents = [1, 2, 3, 4, 5].map((n) => ({ comment: `note ${n}`, n }));
  const receipt = issueReceipts(contents, second, [handover(first, second)])[2];
  const jobs = { lint: 'failure', test: 'failure' };
  const latest = attemptOf(RUN_ID, jobs, { conclusion: 'failure' });
  const evidence = { readAt: '2027-01-01T00:00:00Z', latest, earlier: {} };
  return { key: first.publicText, receipt, runUrl: urlOf(RUN_ID), evidence };
}

describe('mutated input, in a process with a small heap and a deadline', () => {
  let tallies;

  beforeAll(async () => {
    const script = join(__dirname, 'fuzz/run.mjs');
    const job = JSON.stringify({ rounds: ROUNDS, seed: SEED, samples: samples() });
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [`--max-old-space-size=${HEAP_MB}`, script, job],
      { timeout: DEADLINE_MS, killSignal: 'SIGKILL' },
    );
    tallies = JSON.parse(stdout);
    if (process.env.FUZZ_ROUNDS) console.log(stdout);
  }, DEADLINE_MS + 5000);

  it.each([
    'verifier keys',
    'signed notes',
    'checkpoints',
    'proofs',
    'tile paths',
    'receipt files',
    'receipt members',
    'payment headers',
    'sums',
    'Markdown',
    'CI statements',
  ])('is answered rightly or refused: %s', (target) => {
    const { faults, answered, refused } = tallies[target];
    expect(faults).toEqual([]);
    // Mutations that were all harmless, or all fatal, would test little.
    expect(Math.min(answered, refused)).toBeGreaterThan(0);
  });
});

describe('what a short run may miss', () => {
  const { key, receipt } = samples();

  it('is refused in a key or a checkpoint', () => {
    expect(() => parseVerifierKey('a'.repeat(300_000) + key)).toThrow(FormatError);
    expect(() => parseCheckpoint(`\n1\n${'A'.repeat(43)}=\n`)).toThrow('origin is empty');
  });

  it('is refused in a receipt', () => {
    const deep = JSON.parse('['.repeat(20_000) + ']'.repeat(20_000));
    const partOf = (changes) =>
      verifyReceipt({ ...receipt, ...changes }, parseVerifierKey(key)).part;
    expect(partOf({ handovers: deep })).toBe('receipt');
    expect(partOf({ content: { salt: '', value: deep } })).toBe('content');
  });
});
