import type { Anchoring } from '#chain';
import {
  receiptVerifier,
  savedReceipts,
  type Leaf,
  type SavedReceipt,
  type Verification,
} from '#proof';
import { hasScore, type TruthScore } from '#schemas';
import { readKey, readLines } from '../input.js';
import { print, type JsonOption } from '../output.js';

export interface VerifyOptions extends JsonOption {
  key: string;
  rpcUrl?: string;
  recheck?: true;
}

interface Verified {
  ok: true;
  origin: string;
  size: number;
  leaf: Leaf;
  content: 'verified' | 'absent';
  anchor?: Anchoring;
  rechecked?: string;
  truth?: TruthScore;
}

type Outcome = Verified | { ok: false; part: string; reason: string };

const LIMITS =
  'This proves what the operator recorded, not that it is true or that others are shown the same log.';

async function examine(
  saved: SavedReceipt,
  verifyOne: (receipt: unknown) => Verification,
  { rpcUrl, recheck }: VerifyOptions,
): Promise<Outcome> {
  if ('fault' in saved) return { ok: false, part: 'receipt', reason: saved.fault };
  const result = verifyOne(saved.receipt);
  if (!result.ok) return result;
  const { leaf, content, checkpoint } = result;
  const verified: Verified = {
    ok: true,
    origin: checkpoint.origin,
    size: checkpoint.size,
    leaf,
    content,
  };
  if (recheck) {
    const again = await (await import('./check-again.js')).checkAgain(saved.receipt, verified);
    if ('fault' in again) return { ok: false, part: 'verdict', reason: again.fault };
    verified.rechecked = again.verdict;
    verified.truth = again.truth;
  }
  if (!rpcUrl) return verified;
  const anchor = await (
    await import('./check-anchor.js')
  ).checkAnchor(saved.receipt, checkpoint, rpcUrl);
  return 'fault' in anchor
    ? { ok: false, part: 'anchor', reason: anchor.fault }
    : { ...verified, anchor };
}

function describe({ origin, size, leaf, content, anchor, rechecked, truth }: Verified): string[] {
  const score =
    truth && hasScore(truth) ? `, score ${truth.score}, confidence ${truth.confidence}` : '';
  return [
    `Verified. ${origin} signed this as record ${leaf.index} of ${size}.`,
    `  Record   ${leaf.type} ${leaf.id}`,
    `  Time     ${leaf.at}`,
    `  Actor    ${leaf.actor}`,
    `  Facts    ${JSON.stringify(leaf.facts)}`,
    `  Content  ${content === 'verified' ? 'matches its commitment' : 'not in this file, so not checked'}`,
    ...(rechecked
      ? [`  Verdict  ${rechecked}${score}, reached again here from the recorded evidence`]
      : []),
    ...(anchor
      ? [
          `  Anchor   on chain since ${new Date(anchor.timestamp * 1000).toISOString()}, in block ${anchor.blockNumber}, sent by ${anchor.keeper}`,
        ]
      : []),
    LIMITS,
  ];
}

export async function verify(file: string, options: VerifyOptions): Promise<void> {
  const verifyOne = receiptVerifier(readKey(options.key));
  let last: Verified | undefined;
  let count = 0;
  for await (const saved of savedReceipts(readLines(file))) {
    const outcome = await examine(saved, verifyOne, options);
    if (!outcome.ok) {
      const place = saved.line > 1 ? ` on line ${saved.line}` : '';
      print(options, { ...outcome, line: saved.line }, [
        `NOT VERIFIED. The fault${place} is in the ${outcome.part}: ${outcome.reason}.`,
      ]);
      process.exitCode = 1;
      return;
    }
    last = outcome;
    count++;
  }
  if (last && count === 1) print(options, last, describe(last));
  else
    print(options, { ok: true, count }, [
      `Verified all ${count} receipts.`,
      LIMITS,
      'Nor does it show that none was left out: an audit does.',
    ]);
}
