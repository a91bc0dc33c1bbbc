import type { Leaf } from '#proof';
import type { Receipt, TruthScore, Verdict } from '#schemas';
import { recheck } from '#verifiers';

type Reached = { verdict: Verdict; truth?: TruthScore };

const describeReached = ({ verdict, truth }: Reached): string =>
  truth
    ? `${verdict} (${truth.label}, score ${truth.score}, confidence ${truth.confidence})`
    : verdict;

/** For a receipt that has been verified, so that its content is known to be what was recorded. */
export async function checkAgain(
  receipt: unknown,
  { leaf }: { leaf: Leaf },
): Promise<Reached | { fault: string }> {
  const { content } = receipt as Receipt;
  if (leaf.type !== 'check.recorded') return { fault: `this is a ${leaf.type}, not a check` };
  if (!content)
    return { fault: 'the receipt has no content to check: fetch it with a key that may read it' };
  const again = await recheck(content.value);
  if (!again.ok) return { fault: again.reason };
  const [recorded, reached] = [describeReached(leaf.facts as Reached), describeReached(again)];
  return recorded === reached
    ? again
    : { fault: `${recorded} was recorded, and the evidence gives ${reached}` };
}
