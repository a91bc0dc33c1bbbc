// Each target takes a source of choices and gives an input and a trial of it. A trial returns whether
// the input was answered, and throws if the answer is wrong or the refusal is not the parser's own.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import * as proof from '#proof';
import { runCheck } from '#verifiers';
import { authorizationOf, paymentIn } from '../../dist/libs/purchases/src/x402/payment-header.js';
import { mutate, mutateMember } from './mutate.mjs';

const FILE = { maxLength: 300_000, maxDepth: 20_000 };
const HEADER = { maxLength: 12_000, maxDepth: 1000 };
const PROSE = { maxLength: 10_000 };

const isFormatError = (error) => error instanceof proof.FormatError;

function orRefused(isOwn, trial) {
  try {
    return trial() ?? true;
  } catch (error) {
    if (isOwn(error)) return false;
    throw error;
  }
}

const ofText = (sample, trial) => (choices) => {
  const text = mutate(choices, sample, FILE);
  return [text, () => orRefused(isFormatError, () => trial(text))];
};

function logTargets({ key: keyText, receipt }) {
  const key = proof.parseVerifierKey(keyText);
  const signer = proof.followHandovers(key, receipt.handovers).at(-1);
  const { checkpoint: note } = proof.parseProof(receipt.proof);
  const signed = proof.parseNote(note).text;
  const genuine = proof.verifyReceipt(receipt, key);
  assert.equal(genuine.content, 'verified');

  function provesOnlyTheOriginal(changed) {
    const result = proof.verifyReceipt(changed, key);
    if (!result.ok) return false;
    assert.equal(changed.leaf, receipt.leaf);
    assert.deepEqual(result.checkpoint, genuine.checkpoint);
    if (result.content === 'verified') assert.deepEqual({ ...changed.content }, receipt.content);
    return true;
  }

  return {
    'verifier keys': ofText(keyText, (text) => assert.deepEqual(proof.parseVerifierKey(text), key)),
    'signed notes': ofText(note, (text) => {
      const parsed = proof.parseNote(text);
      if (proof.checkNote(parsed, signer) === 'valid') assert.equal(parsed.text, signed);
    }),
    checkpoints: ofText(signed, (text) => {
      const checkpoint = proof.parseCheckpoint(text);
      assert.notEqual(checkpoint.origin, '');
      assert(`${text}\n`.startsWith(proof.formatCheckpoint(checkpoint)));
    }),
    proofs: ofText(receipt.proof, (text) => {
      assert.equal(proof.formatProof(proof.parseProof(text)), text);
      provesOnlyTheOriginal({ ...receipt, proof: text });
    }),
    'tile paths': (choices) => {
      const sample = choices.pick(['entries/x001/234.p/7', '7/x901/x234/x567/x890/123']);
      const path = mutate(choices, sample, { ...HEADER, words: ['x999/', '6', '.p/'] });
      const trial = () => {
        const tile = proof.parseTilePath(path);
        if (!tile) return false;
        assert.equal(proof.formatTilePath(tile), path);
        assert(tile.level === 'entries' || tile.level <= 63);
        return true;
      };
      return [path, trial];
    },
    'receipt files': ofText(JSON.stringify(receipt, null, 2), (text) => {
      const parsed = proof.parseStrictJson(text);
      assert.equal(JSON.stringify(parsed), JSON.stringify(JSON.parse(text)));
      return provesOnlyTheOriginal(parsed);
    }),
    'receipt members': (choices) => {
      const changed = mutateMember(choices, receipt, FILE);
      return [changed, () => provesOnlyTheOriginal(changed)];
    },
  };
}

const payload = {
  signature: `0x${'1b'.repeat(65)}`,
  authorization: {
    from: `0x${'a1'.repeat(20)}`,
    to: `0x${'b2'.repeat(20)}`,
    value: '10000',
    validAfter: '0',
    validBefore: '1800000000',
    nonce: `0x${'c3'.repeat(32)}`,
  },
};
const PAYMENTS = [
  { x402Version: 1, scheme: 'exact', network: 'base-sepolia', payload },
  { x402Version: 2, accepted: { scheme: 'exact', network: 'eip155:84532' }, payload },
];

function paymentHeader(choices) {
  const sample = choices.pick(PAYMENTS);
  const encode = (text = '') => Buffer.from(text).toString('base64');
  const header = choices.pick([
    () => mutate(choices, encode(JSON.stringify(sample)), HEADER),
    () => encode(mutate(choices, JSON.stringify(sample), HEADER)),
    () => encode(JSON.stringify(mutateMember(choices, sample, HEADER))),
  ])();
  const trial = () => {
    const payment = paymentIn({ 'payment-signature': header });
    if (!payment) return false;
    const sent = JSON.parse(Buffer.from(header, 'base64').toString().trim()).payload.authorization;
    const { from, to, value } = authorizationOf(payment.transfer);
    assert.equal(`${from} ${to}`.toLowerCase(), `${sent.from} ${sent.to}`.toLowerCase());
    assert.equal(String(value), sent.value.replace(/^0+(?=\d)/, ''));
  };
  const isOwn = ({ status, code }) => status === 400 && /^invalid_(payload|x402_v)/.test(code);
  return [header, () => orRefused(isOwn, trial)];
}

const PLAIN_SUM = /^(\d{1,30}) ?([-+*]) ?(\d{1,30}) ?= ?(-?\d{1,60})$/;
const OPERATIONS = { '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b };

/** Whatever is still a plain sum after mutation is worked out here too. */
function sum(choices) {
  const sample = choices.pick([
    '12 * 34 = 408',
    '7+5=12',
    '(1.5 + 2^3) / 4 = 2.375',
    '5% of 80 is 4',
  ]);
  const text = mutate(choices, sample, { ...PROSE, words: [...'0123456789', '^9', '((', '!'] });
  const trial = async () => {
    const { verdict } = await runCheck({ method: 'arithmetic', text });
    const [, a, sign, b, result] = PLAIN_SUM.exec(text) ?? [];
    if (sign && verdict !== 'NOT_CHECKED')
      assert.equal(
        verdict === 'SUPPORTED',
        OPERATIONS[sign](BigInt(a), BigInt(b)) === BigInt(result),
      );
    return verdict !== 'NOT_CHECKED';
  };
  return [text, trial];
}

/** The text around a false claim is mutated, and the claim is not: nothing may then be SUPPORTED. */
const aroundFalsehood = (frames, falsehoods, check) => (choices) => {
  const words = ['**', '~~', '\n# ', '\n1. ', '](x)', '<b>', '\n    ', '\n---\n', '[^1]', '&amp;'];
  const [before, after] = choices
    .pick(frames)
    .map((side) => (choices.below(2) ? mutate(choices, side, { ...PROSE, words }) : side));
  const text = `${before} ${choices.pick(falsehoods)}. ${after}`;
  const trial = async () => {
    const { verdict } = await check(text);
    assert.notEqual(verdict, 'SUPPORTED');
    return verdict !== 'NOT_CHECKED';
  };
  return [text, trial];
};

const framesAround = (truth) => [
  [`${truth}.`, ''],
  [`# Results\n\n- ${truth}.\n-`, `\n- **${truth}**\n`],
  [`${truth}.\n\n| a |\n| - |\n|`, '|\n'],
  [`[${truth}](https://example.org "So").\n\n1.`, `\n\n${truth}.`],
];

export function targetsFor({ runUrl, evidence, ...log }) {
  const run = `Run ${evidence.latest.run.id}`;
  return {
    ...logTargets(log),
    'payment headers': paymentHeader,
    sums: sum,
    Markdown: aroundFalsehood(
      framesAround('2 + 2 = 4'),
      ['So 17 * 3 = 52', 'So the total is 17 + 3 = 21'],
      (text) => runCheck({ method: 'arithmetic', text }),
    ),
    'CI statements': aroundFalsehood(
      framesAround(`${run} failed`),
      [`${run} passed`, 'The lint job passed', 'All 2 jobs passed', `${run} succeeded on main`],
      (text) => runCheck({ method: 'ci-run', runUrl, text }, evidence),
    ),
  };
}
