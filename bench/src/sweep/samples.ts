// What the sweep's writes send.
import { createHash } from 'node:crypto';
import { CLAIM, HOOK_URL, RUN_URL } from './stand-ins.js';

export const PRICE = '10000';
export const SUM = { method: 'arithmetic', text: '17 * 23 = 391' };
export const ORDERED = { expression: '17 * 23' };
export const SOURCE = `${CLAIM} Work had taken six years.`;
export const DOCUMENT = { title: 'Bridges', text: SOURCE };
export const WEBHOOK = { url: HOOK_URL, types: ['service.listed'] };

export const offerOf = (name: string, method = SUM.method) => ({
  name,
  type: 'sums',
  price: PRICE,
  acceptance: { method },
});

/** One of each method, and each is SUPPORTED. */
export const CHECKS = [
  SUM,
  { method: 'quote', quote: CLAIM, source: { text: SOURCE } },
  { method: 'json-schema', schema: { type: 'object', required: ['text'] }, value: SUM },
  {
    method: 'sha256',
    sha256: createHash('sha256').update(SOURCE).digest('hex'),
    source: { text: SOURCE },
  },
  { method: 'ci-run', runUrl: RUN_URL, text: 'Run 1 passed.' },
  { method: 'quorum', text: CLAIM },
  { method: 'evidence', text: CLAIM },
  { method: 'citation', text: CLAIM, source: { text: SOURCE } },
];

/** An OKF bundle of one concept, with one claim and its source. */
export const BUNDLE = [
  {
    path: 'bridge.md',
    text: `---\ntype: Note\nsources:\n  - { id: s, resource: source.txt }\n---\n\n${CLAIM}[^s]\n`,
  },
  { path: 'source.txt', text: SOURCE },
];
