import { handover, issueReceipts, newKey } from '../../../test/support/receipts.js';
import { signNote } from '../../ledger/src/keys/signing-key.js';
import { parseProof } from './checkpoint.js';
import { formatVerifierKey, parseNote, parseVerifierKey } from './note.js';
import { receiptVerifier, verifyReceipt } from './receipt.js';

const key = newKey();
const contents = [1, 2, 3, 4, 5, 6].map((n) => ({ comment: `note ${n}` }));
const receipt = issueReceipts(contents, key)[2];

const partAtFault = (changes, pinned = key) =>
  verifyReceipt({ ...receipt, ...changes }, pinned.verifierKey).part;
const withEachCharacterChanged = (text) =>
  [...text].map((char, i, chars) =>
    chars.with(i, String.fromCharCode(char.charCodeAt(0) ^ 1)).join(''),
  );

describe('a receipt', () => {
  it('verifies with its content and without', () => {
    expect(verifyReceipt(receipt, key.verifierKey)).toMatchObject({
      ok: true,
      leaf: { index: 2 },
      checkpoint: { size: 6 },
      content: 'verified',
    });
    const { id, index, leaf, proof } = receipt;
    expect(verifyReceipt({ id, index, leaf, proof }, key.verifierKey)).toMatchObject({
      ok: true,
      content: 'absent',
    });
  });

  it('blames the leaf for any change to the leaf', () => {
    expect(
      new Set(withEachCharacterChanged(receipt.leaf).map((leaf) => partAtFault({ leaf }))),
    ).toEqual(new Set(['leaf']));
  });

  it('blames the proof for any change to the path, and the signature or key for any to the checkpoint', () => {
    const parts = withEachCharacterChanged(receipt.proof).map((proof) => partAtFault({ proof }));
    const split = receipt.proof.indexOf('\n\n');
    expect(new Set(parts.slice(0, split))).toEqual(new Set(['proof']));
    expect(new Set(parts.slice(split + 2))).toEqual(new Set(['signature', 'key']));
    expect(parts).not.toContain(undefined);
  });

  it('blames the content for any change to its salt or value', () => {
    const { salt, value } = receipt.content;
    const changed = [
      ...withEachCharacterChanged(salt).map((other) => ({ salt: other, value })),
      ...withEachCharacterChanged(value.comment).map((comment) => ({ salt, value: { comment } })),
      { salt, value, extra: 'unproven' },
      { salt },
      'text',
    ];
    expect(new Set(changed.map((content) => partAtFault({ content })))).toEqual(
      new Set(['content']),
    );
  });

  it('fails under another key, and with labels that are not its own', () => {
    expect(partAtFault({}, newKey())).toBe('key');
    expect(
      [{ id: 'other' }, { index: 3 }, { leafHash: '00' }, { proof: 7 }].map((changes) =>
        partAtFault(changes),
      ),
    ).toEqual(Array(4).fill('receipt'));
    expect(partAtFault({ leaf: `${receipt.leaf} `, leafHash: undefined })).toBe('leaf or proof');
  });

  it('passes over an extra line and the signatures of others', () => {
    const proof = `${receipt.proof.replace('\n', '\nextra AAAA\n')}— witness.example ${'A'.repeat(100)}\n`;
    expect(partAtFault({ proof })).toBeUndefined();
  });

  it.each([
    ['an extension\n', undefined],
    ['\n', 'proof'],
    ['\nan extension\n', 'proof'],
    ['an extension\n\n', 'proof'],
  ])('with %j signed after the root has the fault %s', (lines, part) => {
    const { checkpoint } = parseProof(receipt.proof);
    const extended = signNote(parseNote(checkpoint).text + lines, [key]);
    expect(partAtFault({ proof: receipt.proof.replace(checkpoint, extended) })).toBe(part);
  });

  it('is judged by itself in a run of others', () => {
    const verify = receiptVerifier(key.verifierKey);
    const forged = issueReceipts(contents, newKey())[2];
    expect([receipt, forged, forged, receipt].map((each) => verify(each).ok)).toEqual([
      true,
      false,
      false,
      true,
    ]);
  });
});

describe('after the key has been rotated twice', () => {
  const [second, third] = [newKey(), newKey()];
  const signedBy = (signer, handovers) => issueReceipts(contents, signer, handovers)[0];
  const chain = [handover(key, second), handover(second, third)];

  it('a verifier follows from whichever key it pinned', () => {
    for (const pinned of [key, second, third])
      expect(verifyReceipt(signedBy(third, chain), pinned.verifierKey).ok).toBe(true);
  });

  it('but not across a missing link, a link that a stranger made, or backwards', () => {
    const stranger = newKey();
    const altered = chain[0].replace(second.publicText, stranger.publicText);
    expect(verifyReceipt(signedBy(third, chain.slice(1)), key.verifierKey).part).toBe('key');
    expect(
      verifyReceipt(signedBy(stranger, [handover(stranger, stranger)]), key.verifierKey).part,
    ).toBe('key');
    expect(verifyReceipt(signedBy(stranger, [altered]), key.verifierKey).part).toBe('key');
    expect(verifyReceipt(signedBy(key, chain), third.verifierKey).part).toBe('key');
  });
});

describe('a verifier key', () => {
  it('reads back, also when its base64 holds a plus', () => {
    let withPlus = newKey();
    while (withPlus.publicText.split('+').length < 4) withPlus = newKey();
    expect(formatVerifierKey(parseVerifierKey(withPlus.publicText))).toBe(withPlus.publicText);
  });

  it.each(['', 'name', `other${key.publicText}`, key.publicText.slice(0, -4)])(
    'is not %j',
    (text) => {
      expect(() => parseVerifierKey(text)).toThrow(
        expect.objectContaining({ name: 'FormatError' }),
      );
    },
  );
});
