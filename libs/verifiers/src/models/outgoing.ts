import { redact, screenForInstructions } from '#screen';
import { visibleText } from '../text/visible.js';

/** Text as a reader sees it, without secrets and personal data. Nothing else is sent to a provider. */
export const scrub = (text: string) => redact(visibleText(text).replace(/\p{Cf}/gu, ''));

export const instructs = (text: string): boolean => screenForInstructions(text).length > 0;

export const union = (...lists: string[][]): string[] => [...new Set(lists.flat())].sort();

/** The start of every transcript, and the context that may be sent with the claim. */
export function outgoing(input: { text: string; context?: string }) {
  const claim = scrub(input.text);
  const context = scrub(input.context ?? '');
  return {
    exchange: {
      sent: claim.text.trim(),
      withheld: claim.kinds.length > 0,
      scrubbed: union(claim.kinds, context.kinds),
      // Whoever wants a pass writes the claim, and could otherwise ask for one.
      ...(instructs(claim.text) && { instructs: true as const }),
    },
    context: instructs(context.text) ? undefined : context.text || undefined,
  };
}
