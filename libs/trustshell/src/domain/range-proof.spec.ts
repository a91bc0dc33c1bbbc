import { sha256Hex } from '#proof';
import { rangeProof } from './range-proof.js';

// The client's own verifier judges more of them, in test/trustshell.
it.each([
  ['00000000-0000-4000-8000-000000000001', 'f7b7ea1a4203be33'],
  ['agent-552', 'fa2470de785d0121'],
])('builds the known proof for %s', (agent_id, digest) => {
  const proof = rangeProof({ agent_id, repid_score: 200, threshold: 9 });
  expect(proof).toHaveLength(10_673);
  expect(sha256Hex(proof).slice(0, 16)).toBe(digest);
});

it('builds none for a score that is not above its threshold', () => {
  expect(() => rangeProof({ agent_id: 'a', repid_score: 9, threshold: 9 })).toThrow();
});
